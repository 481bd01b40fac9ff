"""The part of `bluetooth` that a proxy cannot be: calling the firmware's handler."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

try:
    from sidelight_sim.standins import core
except ImportError:  # on MicroPython
    core = __import__("core")

_stack = core.board.module("bluetooth")
UUID = _stack.UUID


def BLE() -> "Any":
    made = _stack.BLE()

    def irq(handler: "Any") -> None:
        def deliver() -> None:
            while event := made.next_event():
                handler(event[0], event[1:])

        core.on_wake = deliver

    made.irq = irq
    return made
