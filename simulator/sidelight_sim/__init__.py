"""Strict stand-ins for a board's hardware, on which the unmodified firmware runs."""
