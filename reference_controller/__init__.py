"""A correct controller for each API."""
