"""What runs on the board, under stock MicroPython."""

import gc
import sys


def unload(prefix: str, but: str = "") -> None:
    """Give back the heap of the modules whose names start so, once nothing else refers to them."""
    if sys.implementation.name == "micropython":
        for name in list(sys.modules):
            if name.startswith(prefix) and not (but and name.startswith(but)):
                package, last = name.rsplit(".", 1)
                del sys.modules[name]
                if hasattr(sys.modules[package], last):
                    delattr(sys.modules[package], last)
        gc.collect()


def drop_constructors(*parts: object) -> None:
    """Give back the heap of the code that built these, which are the only ones of their kinds."""
    if sys.implementation.name == "micropython":
        kinds: list[type] = [type(part) for part in parts if part]
        for kind in kinds:
            if kind is not object and "__init__" in kind.__dict__:
                setattr(kind, "__init__", None)  # noqa: B010 (MicroPython keeps what is deleted)
            kinds += kind.__bases__
