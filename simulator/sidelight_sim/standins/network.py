"""The part of `network` that a proxy cannot be: `scan` gives bytes."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

try:
    from sidelight_sim.standins import core
except ImportError:  # on MicroPython
    core = __import__("core")

_driver = core.board.module("network")
hostname = _driver.hostname


def WLAN() -> "Any":
    made = _driver.WLAN()
    made.scan = lambda: [(entry[0].encode(), bytes(6)) + tuple(entry[1:]) for entry in made.heard()]
    return made
