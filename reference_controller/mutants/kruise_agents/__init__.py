"""Mutants of the controller for OpenKruise Agents."""
