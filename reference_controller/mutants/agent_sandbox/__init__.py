"""Mutants of the agent-sandbox controller, a file for each topic."""
