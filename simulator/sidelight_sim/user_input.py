"""Touches and button presses, timed by the board's clock."""

import math
import threading
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

_LEAST_POLLS = 3
_LONGEST_TAP = 0.55  # seconds; much longer is a long press


class _Step(NamedTuple):
    action: Callable[[], object]
    seconds: float
    is_patient: bool
    presses: bool
    over: threading.Event


class UserInput:
    """A queue of steps, each an action and the time until the next.

    A person does not wait for the firmware, so their tap can fall wholly within a paint. A script
    is patient: its step begins when the firmware is idle, and lasts until that has polled a few
    times, so that a busy host cannot lose its tap. But no paint may make a tap a long press.
    """

    def __init__(self) -> None:
        self._steps: deque[_Step] = deque()
        self._current: _Step | None = None
        self._began = self._until = 0.0
        self._polls_left = 0

    @property
    def next_change(self) -> float:
        """When a step ends whatever the firmware is doing."""
        return self._until if self._current and not self._current.is_patient else math.inf

    def add(
        self, action: Callable[[], object], seconds: float, is_patient: bool, presses: bool = False
    ) -> threading.Event:
        """The event is set once the step is over. The step after a press is its release."""
        self._steps.append(step := _Step(action, seconds, is_patient, presses, threading.Event()))
        return step.over

    def step(self, now: float, is_idle: bool) -> None:
        self._polls_left -= is_idle
        if self._current and self._current.presses and self._steps and not is_idle:
            is_tap = self._current.seconds < _LONGEST_TAP
            if now - self._began > (_LONGEST_TAP if is_tap else self._current.seconds + 1):
                self._polls_left, is_idle = 0, True
        while self._polls_left <= 0 and now >= self._until:
            if self._current:
                if self._current.is_patient and not is_idle:
                    return
                self._current.over.set()
                self._current = None
            if not self._steps or (self._steps[0].is_patient and not is_idle):
                return
            self._current = step = self._steps.popleft()
            step.action()
            self._began, self._until = now, now + step.seconds
            self._polls_left = _LEAST_POLLS if step.is_patient and step.seconds else 0
