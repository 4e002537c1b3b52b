"""A whole run: its options, its plan, and its verdict."""
