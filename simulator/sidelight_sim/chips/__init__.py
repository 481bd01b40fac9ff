"""Strict models of the chips on a board, written from public drivers and not from ours."""
