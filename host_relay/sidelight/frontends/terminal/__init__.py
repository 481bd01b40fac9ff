"""The fleet as text for a terminal."""
