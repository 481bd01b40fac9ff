"""Strict models of the chips on a board, written from their datasheets and not from our drivers."""
