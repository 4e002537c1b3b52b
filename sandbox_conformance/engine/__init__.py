"""Runs one scenario against one controller, and judges it."""
