"""Touches and button presses, timed by the board's clock."""

import math
import threading
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

_LEAST_POLLS = 3


class _Step(NamedTuple):
    action: Callable[[], object]
    seconds: float
    is_patient: bool
    over: threading.Event


class UserInput:
    """A queue of steps, each an action and the time until the next.

    A person does not wait for the firmware, so their tap can fall wholly within a paint. A script
    is patient: its step begins when the firmware is idle, and lasts until that has polled a few
    times, so that a busy host can neither lose its tap nor stretch it into a hold.
    """

    def __init__(self) -> None:
        self._steps: deque[_Step] = deque()
        self._current: _Step | None = None
        self._until = 0.0
        self._polls_left = 0

    @property
    def next_change(self) -> float:
        """When a step ends whatever the firmware is doing."""
        return self._until if self._current and not self._current.is_patient else math.inf

    def add(
        self, action: Callable[[], object], seconds: float, is_patient: bool
    ) -> threading.Event:
        """The event is set once the step is over."""
        self._steps.append(step := _Step(action, seconds, is_patient, threading.Event()))
        return step.over

    def step(self, now: float, is_idle: bool) -> None:
        self._polls_left -= is_idle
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
            self._until = now + step.seconds
            self._polls_left = _LEAST_POLLS if step.is_patient and step.seconds else 0
