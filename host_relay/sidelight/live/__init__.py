"""Keeps the fleet current while the relay runs: files, settings, totals and notices."""
