"""From a touch chip's own numbers to the pixels of the turned picture."""

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BEYOND_EDGE = 12  # pixels; further out is a key printed beside the panel
_LONGEST_SILENCE_MS = 500  # a touched chip reports many times in this


class Touch:
    """A chip's driver supplies `_sample`."""

    def __init__(self, wiring: "dict[str, Any]", display: "dict[str, Any]") -> None:
        self._right, self._bottom = display["width"] - 1, display["height"] - 1
        x_range = wiring.get("x_range", [0, self._right])
        y_range = wiring.get("y_range", [0, self._bottom])
        self._axes = self._usual_axes = [wiring["swap_axes"]] + x_range + y_range
        self._phantom = wiring.get("phantom_x")
        self._turns = 0
        self._point: tuple[int, int] | None = None
        self._reported_at = time.ticks_ms()

    def configure(self, turns: int, calibration: "list[int] | None") -> None:
        """A calibration is whether x and y swap, then the readings at left, right, top, bottom."""
        self._turns = turns
        self._axes = calibration or self._usual_axes

    def read(self) -> "tuple[int, int] | None":
        try:
            sample = self._sample()
        except OSError:  # some chips do not answer while asleep
            return None
        if sample is None:
            return None
        swap, at_left, at_right, at_top, at_bottom = self._axes
        right, bottom = self._right, self._bottom
        x = _scaled(sample[1 if swap else 0], at_left, at_right, right)
        y = _scaled(sample[0 if swap else 1], at_top, at_bottom, bottom)
        if x is None or y is None or (self._phantom and self._phantom[0] <= x <= self._phantom[1]):
            return None
        return ((x, y), (y, right - x), (right - x, bottom - y), (bottom - y, x))[self._turns]

    def _sample(self) -> "tuple[int, int] | None":
        raise NotImplementedError

    def _reported(self, point: "tuple[int, int] | None") -> "tuple[int, int] | None":
        self._point, self._reported_at = point, time.ticks_ms()
        return point

    def _last_report(self) -> "tuple[int, int] | None":
        """For a chip that gives each report once: no news is not a release."""
        silent = time.ticks_diff(time.ticks_ms(), self._reported_at) if self._point else 0
        return self._reported(None) if silent > _LONGEST_SILENCE_MS else self._point


def _scaled(reading: int, first: int, last: int, most: int) -> "int | None":
    pixel = (2 * (reading - first) * most // (last - first) + 1) // 2
    return min(max(pixel, 0), most) if -_BEYOND_EDGE <= pixel <= most + _BEYOND_EDGE else None
