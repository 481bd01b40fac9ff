"""What the user does to a board, timed by the board's clock."""

import threading
from collections import deque
from collections.abc import Callable

_LEAST_LOOKS = 3


class UserInput:
    """Each step waits until the firmware is idle, and lasts until it has had a few looks.

    So a tap is never lost in a repaint, nor stretched into a hold by a busy host.
    """

    def __init__(self) -> None:
        self._steps: deque[tuple[Callable[[], object], float, threading.Event]] = deque()
        self._current: threading.Event | None = None
        self._until = 0.0
        self._looks_left = 0

    def add(self, action: Callable[[], object], lasts: float = 0.0) -> threading.Event:
        """The event is set once the step is over."""
        over = threading.Event()
        self._steps.append((action, lasts, over))
        return over

    def step(self, now: float) -> None:
        self._looks_left -= 1
        while self._looks_left <= 0 and now >= self._until:
            if self._current:
                self._current.set()
                self._current = None
            if not self._steps:
                return
            action, lasts, self._current = self._steps.popleft()
            action()
            self._until, self._looks_left = now + lasts, _LEAST_LOOKS if lasts else 0
