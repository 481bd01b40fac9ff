"""From touches on four crosses to what a resistive panel reads at its edges."""

from statistics import correlation, linear_regression

from sidelight.boards.schema import Board

Point = tuple[int, int]

_LEAST_SPAN = 1000  # of 4095, from edge to edge
_WORST_MISS = 0.05  # of a side


def crosses(width: int, height: int) -> list[Point]:
    left, top = width // 8, height // 8
    right, bottom = width - 1 - left, height - 1 - top
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def fit(board: Board, rotation: int, readings: dict[Point, Point]) -> list[int] | None:
    """The firmware's calibration, which holds at any rotation. None if a cross was missed."""
    width, height = board.size(0)
    xs, ys = zip(*(_unturned(cross, rotation, width, height) for cross in readings), strict=True)
    first, second = zip(*readings.values(), strict=True)
    if len(set(first)) == 1 or len(set(second)) == 1:
        return None
    swap = abs(correlation(xs, second)) > abs(correlation(xs, first))
    across = _edges(xs, second if swap else first, width)
    down = _edges(ys, first if swap else second, height)
    return [int(swap), *across, *down] if across and down else None


def _unturned(point: Point, rotation: int, width: int, height: int) -> Point:
    (x, y), right, bottom = point, width - 1, height - 1
    return ((x, y), (right - y, x), (right - x, bottom - y), (y, bottom - x))[rotation // 90]


def _edges(pixels: tuple[int, ...], readings: tuple[int, ...], size: int) -> Point | None:
    slope, start = linear_regression(pixels, readings)
    span = abs(slope) * size
    miss = max(abs(start + slope * at - read) for at, read in zip(pixels, readings, strict=True))
    if span < _LEAST_SPAN or miss > _WORST_MISS * span:
        return None
    return round(start), round(start + slope * (size - 1))
