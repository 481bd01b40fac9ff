"""A walk through every screen of the `crowd` scene, by taps or by two buttons.

with simulated("cyd", micropython, scene="crowd", heap_kb=120) as board:
    stops = tour(board, Finger)
"""

import random
import re
from contextlib import contextmanager
from typing import NamedTuple
from unittest.mock import patch

from sidelight_sim.scenes import SCENES
from sidelight_sim.scenes.stage import MINUTE, Stage
from tests.support.simulated import simulated


class Stop(NamedTuple):
    screen: str
    view: dict
    picture: object


class Finger:
    def __init__(self, board):
        self._board = board

    def take(self, action):
        self._board.tap(action)


class Buttons:
    """One moves the focus and, held, goes back; the other takes what is in focus."""

    def __init__(self, board):
        self._board = board
        self._focus = None

    def take(self, action):
        order = sorted(self._board.targets, key=lambda action: action == "back")
        place = order.index(self._focus) if self._focus in order else -1
        if action == "back":
            self._board.press("next", seconds=0.8)
            self._focus = self._focus if place >= 0 else None
            return
        steps = order.index(action) - place
        for _ in range(steps % len(order) if place >= 0 else steps):
            self._board.press("next")
        self._board.press("select")
        self._focus = action


def tour(board, hand):
    """Return a Stop for each screen reached, in order. It ends on the deck."""
    walk = _Walk(board, hand(board))
    walk.arrive("deck")
    walk.go("2", "request", "web-1")
    walk.back(None)
    walk.take("menu")
    walk.go("live", "deck", None)  # or many pages of unread sessions would come first
    walk.go("1", "flow", "monorepo")
    walk.go("w0", "workflow", "Audit")
    walk.go("p1-0", "agents", "Fix")
    walk.go(r"a\d+", "agent", "auditor")
    walk.back("Fix", "Audit", "monorepo")
    walk.go("main", "agents", "monorepo")
    walk.go("a0", "agent", "monorepo")
    walk.go(walk.find_row("Edit"), "call", "Edit")
    if "page" in board.view:
        walk.go("next", "call", "Edit")
    walk.back("monorepo", "monorepo", "monorepo", None)
    walk.go("menu", "menu", "Menu")
    for screen in ("timeline", "usage", "today"):
        walk.go(screen, screen, screen.title())
        walk.back("Menu")
    walk.back(None)
    walk.arrive("deck")
    return walk.stops


@contextmanager
def chinese_board(*arguments, **options):
    """A board that opens on the first of two plans, with transcripts behind them.

    The text is 3,000 characters at random, so its pages have less in common than real ones.
    """
    with (
        patch.dict(SCENES, chinese=_chinese),
        simulated(*arguments, scene="chinese", screen="request", **options) as board,
    ):
        yield board


def chinese_tour(board):
    """Read into both plans, then through both transcripts. Return a Stop for each screen."""
    walk = _Walk(board, Finger(board))
    walk.arrive("request")
    walk.take("back")
    rows = board.view["rows"]
    for row in rows[:2]:
        walk.take(row)
        for _ in range(4):
            walk.take("next")
            walk.arrive("request")
        walk.take("back")
    for row in rows[2:]:
        for action, screen in ((row, "flow"), ("main", "agent")):
            walk.take(action)
            walk.arrive(screen)
        for step in [action for action in board.targets if re.fullmatch(r"s\d+", action)][-2:]:
            walk.take(step)
            walk.arrive("call")
            walk.take("back")
        walk.take("back")
        walk.take("back")
    walk.arrive("deck")
    return walk.stops


def _chinese():
    stage, chance = Stage(), random.Random(1)

    def text(length):
        return "".join(chr(0x4E00 + chance.randrange(3000)) for _ in range(length))

    for number in range(4):
        main = stage.session(text(5), (9 - number) * MINUTE)
        main.prompt(text(120))
        for _ in range(6):
            main.say(text(200))
            main.call("Bash", text(300), command="echo " + text(80), description=text(20))
        if number < 2:
            main.ask("ExitPlanMode", plan="\n".join(text(50) for _ in range(8)))
        else:
            main.finish(text(150))
    return stage.scene()


class _Walk:
    def __init__(self, board, hand):
        self._board, self._hand = board, hand
        self.stops = []

    def arrive(self, screen):
        picture = self._board.settle()
        self.stops.append(Stop(screen, self._board.view, picture))

    def go(self, pattern, screen, title):
        def matching():
            return next((name for name in self._board.targets if re.fullmatch(pattern, name)), None)

        self.take(self._page_until(matching))
        self._expect(title)
        self.arrive(screen)

    def take(self, action):
        before = self._board.wait_for_view()["at"]
        self._hand.take(action)
        self._board.wait_for_view(lambda view: view["at"] != before)

    def back(self, *titles):
        for title in titles:
            self.take("back")
            self._expect(title)

    def find_row(self, title):
        def matching():
            rows = [row for row in self._board.view["rows"] if row and len(row) > 2]
            return next((row[0] for row in rows if row[4] == title), None)

        return self._page_until(matching)

    def _page_until(self, look):
        for _ in range(20):
            if found := look():
                return found
            self.take("next" if "next" in self._board.targets else "prev")
        raise AssertionError(f"not found in 20 pages; the last was {self._board.view}")

    def _expect(self, title):
        shown = self._board.view.get("title")
        same = title == shown or (title and shown and title.startswith(shown.rstrip("…")[:4]))
        assert same, f"expected {title}, not {self._board.view}"
