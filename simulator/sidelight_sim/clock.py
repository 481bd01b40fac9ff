"""The simulated board's time, held in step with real time."""

import time

_LONGEST_LAG = 0.25  # seconds


class Clock:
    """The board waits when it is ahead of real time, and hurries when it is a little behind.

    What it loses beyond that, as on a busy machine, is written off. So its time never jumps, and
    a stall of the host cannot run out a timeout on the board.
    """

    def __init__(self, speed: float) -> None:
        self.now = 0.0  # how far the board has got
        self._speed = speed
        self._anchor = (time.monotonic(), 0.0)

    def set_speed(self, speed: float) -> None:
        self._anchor, self._speed = (time.monotonic(), self.now), speed

    def due(self) -> float:
        """Where the board should be by now."""
        real = time.monotonic()
        due = self._anchor[1] + (real - self._anchor[0]) * self._speed
        if due > self.now + _LONGEST_LAG:
            due = self.now + _LONGEST_LAG
            self._anchor = (real, due)
        return due

    def real_seconds_until(self, moment: float) -> float:
        return (moment - self.due()) / self._speed
