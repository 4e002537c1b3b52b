"""Plays the bundled scenarios against mutmut's mutants of the reference controller. See docs/measures.md."""
