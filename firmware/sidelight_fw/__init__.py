"""What runs on the board, under stock MicroPython."""

import sys


def unload(prefix: str) -> None:
    """Give back the heap of the modules whose names start so, once nothing else refers to them."""
    if sys.implementation.name == "micropython":
        for name in list(sys.modules):
            if name.startswith(prefix):
                package, last = name.rsplit(".", 1)
                del sys.modules[name]
                if hasattr(sys.modules[package], last):
                    delattr(sys.modules[package], last)
