"""What a 320x240 board's time goes on, as counts: flash reads and writes to the display's bus.

Desktop MicroPython runs the compiled firmware from a real littlefs. On an emulated ESP32 a read
takes about 0.06 ms, and a write about 0.2 ms beyond its time on the wire. The limits are a little
above the counts of the version that was timed there, so they fail when a change costs a board time.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.rigs.bare_board import Relay, context_of, installed, running
from benchmarks.rows import Row
from sidelight.frontends.board.screens import SCREENS, build
from sidelight.frontends.board.screens.page import Route

_HEAP_KB = 176  # of 64-bit objects, which leaves about what is free on a board without a radio
_SAVES = 12
_NOTICE = {"shape": "notice", "title": "Between"}
# Reads and writes. Each save adds to a log that every look-up reads, until littlefs compacts it.
_USED_BOOT = (18_000, 45)
_BOOT, _FIRST_VISIT, _LATER_VISIT = (10_000, 45), (700, 95), (200, 95)


def measure(quick: bool = False) -> list[Row]:
    with installed() as folder:
        with running(folder, "counting", "install") as process:
            process.wait()
        return [*_screens(folder), _boot(folder, f"boot after {_SAVES} saves", _USED_BOOT)]


def _screens(folder: Path) -> Iterator[Row]:
    yield _boot(folder, "boot", _BOOT)
    ctx = context_of("design")
    deck = build(Route(), ctx).view
    with running(folder, "counting", heap_kb=_HEAP_KB) as process:
        relay = Relay(process)
        number = 0
        for screen in SCREENS:
            view = build(Route(screen), ctx).view
            for visit, limits in (("first", _FIRST_VISIT), ("again", _LATER_VISIT)):
                start, number = len(_letters(folder)), number + 2
                relay.show(view | {"at": number})
                yield _row(f"{screen}, {visit}", _letters(folder)[start:], limits)
                relay.show((_NOTICE if screen == "deck" else deck) | {"at": number + 1})
        for brightness in range(1, _SAVES + 1):
            relay.send("settings", {"brightness": brightness})
        relay.health()


def _boot(folder: Path, name: str, limits: tuple[int, int]) -> Row:
    with running(folder, "counting", heap_kb=_HEAP_KB) as process:
        Relay(process)
        return _row(name, _letters(folder), limits)


def _letters(folder: Path) -> str:
    return (folder / "errors").read_text()


def _row(name: str, letters: str, limits: tuple[int, int]) -> Row:
    reads, writes = letters.count("r"), letters.count("w")
    figure, target = f"{reads:,} reads, {writes} writes", "at most {:,} and {}".format(*limits)
    return Row(f"Board: {name}", figure, target, reads <= limits[0] and writes <= limits[1])
