"""Tokens, prices and their totals."""
