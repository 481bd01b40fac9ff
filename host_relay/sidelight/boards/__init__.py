"""Boards as data, and the files that each one needs."""
