"""Giving a display a key and a radio, and taking them back."""
