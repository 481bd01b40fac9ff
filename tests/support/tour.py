"""A walk through every screen of the `crowd` scene, by taps or by two buttons.

with simulated("cyd", micropython, scene="crowd", heap_kb=120) as board:
    stops = tour(board, Finger)
"""

import re
from typing import NamedTuple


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
        order = sorted(self._board.targets, key=lambda each: each == "back")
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


class _Walk:
    def __init__(self, board, hand):
        self._board, self._hand = board, hand
        self.stops = []

    def arrive(self, screen):
        picture = self._board.settle()
        self.stops.append(Stop(screen, self._board.view, picture))

    def go(self, pattern, screen, title):
        def matching():
            return next((each for each in self._board.targets if re.fullmatch(pattern, each)), None)

        self._take(self._leaf_until(matching))
        self._expect(title)
        self.arrive(screen)

    def back(self, *titles):
        for title in titles:
            self._take("back")
            self._expect(title)

    def find_row(self, title):
        def matching():
            rows = [row for row in self._board.view["rows"] if row and len(row) > 2]
            return next((row[0] for row in rows if row[4] == title), None)

        return self._leaf_until(matching)

    def _leaf_until(self, look):
        for _ in range(20):
            if found := look():
                return found
            self._take("next" if "next" in self._board.targets else "prev")
        raise AssertionError(f"not found in 20 pages; the last was {self._board.view}")

    def _take(self, action):
        before = self._board.wait_for_view()["at"]
        self._hand.take(action)
        self._board.wait_for_view(lambda view: view["at"] != before)

    def _expect(self, title):
        shown = self._board.view.get("title")
        same = title == shown or (title and shown and title.startswith(shown.rstrip("…")[:4]))
        assert same, f"expected {title}, not {self._board.view}"
