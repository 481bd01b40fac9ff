"""Runs in MicroPython for firmware_heap.py: the whole firmware, on a clock that hurries."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STEP_MS = 20


class _Time:
    now = 0

    def ticks_ms(self) -> int:
        self.now = (self.now + _STEP_MS) & 0x3FFFFFFF
        return self.now

    def ticks_diff(self, end: int, start: int) -> int:
        return (end - start) & 0x3FFFFFFF

    def sleep_ms(self, _: int) -> None:
        pass


def main() -> None:
    __import__("no_wires")
    modules: Any = sys.modules
    modules["time"] = _Time()
    __import__("sidelight_fw.start").start.main(".")
