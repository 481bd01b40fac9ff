"""Runs in MicroPython for firmware_speed.py: times the real screen and LCD driver."""

# ruff: noqa: PTH123 (MicroPython has no pathlib)

import json
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_time: "Any" = time
_RUNS = 10  # in a batch, so that each has its share of collections


def main() -> None:
    spi = _load("no_wires").SPI()
    with open("job.json") as file:
        job = json.load(file)
    with open("board.json") as file:
        wiring = json.load(file)["display"]
    _load("sidelight_fw.start").load_app(".")  # for a heap as full as a board's
    lcd = _load("sidelight_fw.drivers." + wiring["chip"]).Driver(wiring, spi)
    lcd.configure(job["turns"], {})
    panel = _load("sidelight_layouts.panel").Panel(*job["panel"])
    screen = _load("sidelight_fw.screen").Screen(lcd, panel)
    local = _load("sidelight_layouts.local").Local()
    spi.write = len
    for _ in range(job["batches"]):
        print(sum(_run(screen, local, job["steps"]) for _ in range(_RUNS)) // _RUNS)
    sizes: list[int] = []
    _run(screen, local, job["steps"][:-1])
    spi.write = lambda data: sizes.append(len(data))
    _run(screen, local, job["steps"][-1:])
    print(sum(sizes))


def _load(name: str) -> "Any":
    return __import__(name, None, None, ["*"])


def _run(screen: "Any", local: "Any", steps: "Any") -> int:
    """The last step's microseconds."""
    for view, local.clock, afresh in steps:
        if afresh:
            screen.canvas.parts = []
            screen.invalidate()
        began: int = _time.ticks_us()
        screen.show(view, local)
    return int(_time.ticks_us() - began)
