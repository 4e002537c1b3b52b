"""Looks for bugs that no scenario covers: a sweep of faults over every write, and a random search."""
