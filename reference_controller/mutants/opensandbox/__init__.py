"""Mutants of the OpenSandbox controller, a file for each topic."""
