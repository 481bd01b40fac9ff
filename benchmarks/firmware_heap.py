"""The firmware's heap on 64-bit MicroPython, whose objects are larger than a board's.

The smallest cap is found by halving, to the kilobyte, with the tour of a fleet of 200 sessions in
the simulator, whose stand-ins share the heap. A board that has to give up a view fails it. Flatness
is the free heap on the same view, after a first round of frames and after all of them.
"""

import random
import shutil
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from benchmarks.rigs.bare_board import BOARD, Relay, context_of, installed, running
from benchmarks.rows import Row
from sidelight.frontends.board.patch import difference
from sidelight.frontends.board.screens import SCREENS, build
from sidelight.frontends.board.screens.page import Route, View
from sidelight_sim.interpreter import HEAP_KB
from tests.support.micropython import find_or_install
from tests.support.simulated import simulated
from tests.support.tour import Finger, tour

_TARGET_KB = 136
_CAPS = range(121, HEAP_KB + 1)
_WARM_UP_FRAMES = 2000
_FLAT_BYTES = 1024  # the glyphs in the cache differ
_Frame = tuple[str, object]


def measure(quick: bool = False) -> list[Row]:
    caps = [_smallest_cap(link, quick) for link in ("usb", "wifi", "ble")]
    return [*caps, _flatness(1000 if quick else 100_000)]


def _smallest_cap(link: str, quick: bool) -> Row:
    name, target = f"Firmware heap, smallest cap on {link}", f"under {_TARGET_KB} KB"
    if link == "ble" and not shutil.which("dbus-daemon"):
        return Row(name, "needs dbus-daemon", target)
    caps = range(_TARGET_KB - 1, _TARGET_KB) if quick else _CAPS
    place = bisect_left(caps, True, key=lambda cap: _survives(link, cap))
    if place == len(caps):
        return Row(name, f"over {caps[-1]} KB", target, met=False)
    figure = f"{caps[place]} KB" if place else f"at most {caps[0]} KB"
    return Row(name, figure, target, caps[place] < _TARGET_KB)


def _survives(link: str, cap: int) -> bool:
    options = {"scene": "crowd", "link": link, "heap_kb": cap, "speed": 2}
    try:
        with simulated(BOARD, find_or_install(), **options) as board:
            tour(board, Finger)
    except AssertionError as error:
        if "MemoryError" not in str(error):
            raise
        return False
    return True


def _flatness(count: int) -> Row:
    ctx = context_of("crowd")
    views = [build(Route(screen), ctx).view for screen in SCREENS]
    free = []
    with installed() as folder, running(folder, "soak") as process:
        relay = Relay(process)
        for length in (_WARM_UP_FRAMES, count):
            for frame in islice(_frames(views, first=length), length):
                relay.send(*frame)
            free.append(_free_heap(relay, views[0]))
    growth = free[0] - free[1]
    name = f"Firmware heap, growth over {count:,} frames"
    return Row(name, f"{growth:+,} bytes", "flat", growth <= _FLAT_BYTES)


def _frames(views: list[View], first: int) -> Iterator[_Frame]:
    """Every screen, and then a deck whose keys and words never come again."""
    chance, number = random.Random(1), 1000 * first
    while True:
        for view in views:
            number += 1
            yield "view", view | {"at": number}
        deck = views[0]
        yield "view", deck
        for _ in range(100):
            number += 1
            rows = list(deck["rows"])
            place = chance.randrange(len(rows))
            gone, rows[place] = rows[place], f"s{number}"
            row = [chance.randrange(6), f"project-{number}", f"Read {number}.py", *deck[gone][3:]]
            after = {key: value for key, value in deck.items() if key != gone}
            after |= {"rows": rows, rows[place]: row}
            yield "set", difference(deck, after)
            deck = after


def _free_heap(relay: Relay, view: View) -> int:
    relay.show(view | {"at": 1})
    free: int = relay.health()["heap"]
    return free
