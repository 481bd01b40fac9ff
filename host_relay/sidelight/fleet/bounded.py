"""Keeping what is remembered within a fixed size."""

from typing import Any


def trim(remembered: dict[str, Any], most: int) -> None:
    """Call it after each addition: past `most`, the oldest goes."""
    if len(remembered) > most:
        del remembered[next(iter(remembered))]
