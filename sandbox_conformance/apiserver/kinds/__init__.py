"""What sets each kind apart: its defaults, its validation, and which of its fields a write may change."""
