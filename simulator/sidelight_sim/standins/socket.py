"""The part of `socket` that a proxy cannot be: `accept` gives a pair."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

try:
    from sidelight_sim.standins import core
except ImportError:  # on MicroPython
    core = __import__("core")

_lwip = core.board.module("socket")


def socket() -> "Any":
    made = _lwip.Socket()
    made.accept = lambda: (made.take_peer(), ("127.0.0.1", 0))
    return made


def __getattr__(name: str) -> "Any":
    return getattr(_lwip, name)
