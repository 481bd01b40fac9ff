"""Letting phones and browsers in, at the terminal."""
