"""Runs in MicroPython for firmware_speed.py: times the real screen and LCD driver on no wires."""

import gc
import json
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_time: "Any" = time
_gc: "Any" = gc


class Wires:
    """Stands in for `machine` and an SPI bus. Built-in functions cost what a C method would."""

    SPI = None
    write: "Any" = len
    sent = 0

    class Pin:
        OUT = 1

        def __new__(cls, *_: object, **__: object) -> "Any":
            return bool


def _count(data: bytes) -> None:
    Wires.sent += len(data)


def main() -> None:
    modules: Any = sys.modules
    modules["machine"] = Wires
    with open("job.json") as file:
        job = json.load(file)
    with open("board.json") as file:
        wiring = json.load(file)["display"]

    def load(name: str) -> "Any":
        return __import__(name, None, None, ["*"])

    lcd = load("sidelight_fw.drivers." + wiring["chip"]).Driver(wiring, Wires)
    lcd.configure(job["turns"], {})
    panel = load("sidelight_layouts.panel").Panel(*job["panel"])
    screen = load("sidelight_fw.screen").Screen(lcd, panel)
    local = load("sidelight_layouts.local").Local()
    print(json.dumps(_measure(screen, local, job["steps"], job["runs"])))


def _measure(screen: "Any", local: "Any", steps: "Any", runs: int) -> "list[int]":
    """The last step's least and median microseconds, bytes to the panel and bytes allocated."""
    times = [0] * runs
    for run in range(runs):
        gc.collect()
        for view, local.clock, afresh in steps:
            Wires.write, Wires.sent = len if run < runs - 1 else _count, 0
            if afresh:
                screen.canvas.parts = []
                screen.invalidate()
            before = _gc.mem_alloc()
            start = _time.ticks_us()
            screen.show(view, local)
            times[run] = _time.ticks_diff(_time.ticks_us(), start)
            allocated = _gc.mem_alloc() - before
    times.sort()
    return [times[0], times[runs // 2], Wires.sent, allocated]


main()
