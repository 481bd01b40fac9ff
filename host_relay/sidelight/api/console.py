"""Cleaning up when a Windows console is closed, which ends Python before any `finally` runs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_CTRL_CLOSE_EVENT = 2  # logging off and shutting down have higher numbers


@contextmanager
def on_console_close(clean_up: Callable[[], None]) -> Iterator[None]:
    """Windows calls `clean_up` in a new thread, and waits a few seconds for it."""
    if sys.platform != "win32":
        yield
    else:
        import ctypes

        def handle(event: int) -> bool:
            if event >= _CTRL_CLOSE_EVENT:
                clean_up()
            return False  # on to Python's own handler

        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(handle)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
        try:
            yield
        finally:
            ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, False)
