"""The ring around the dial: an arc for each session, in its state's colour."""

from array import array
from math import cos, pi, sin, sqrt

from sidelight_layouts.canvas import OP_ARGUMENT, OP_BACKGROUND, OP_COLOR
from sidelight_layouts.theme import TRACK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas

_MOST_ARCS = 12  # beyond this, an arc is a state's share of the fleet
_EIGHTH = 720  # angles are whole numbers, so that every interpreter cuts the same pixels


def rim(canvas: "Canvas", counts: list[int]) -> None:
    total, turn = sum(counts), 8 * _EIGHTH
    arcs = [(state, count + total // 16) for state, count in enumerate(counts) if count]
    if total <= _MOST_ARCS:
        arcs = [(state, 1) for state, count in enumerate(counts) for _ in range(count)]
    arcs = arcs or [(TRACK, 1)]
    total, done, gap = sum(arc[1] for arc in arcs), 0, turn // 150 * (len(arcs) > 1)
    for color, share in arcs:
        start, end = turn * done // total + gap, turn * (done + share) // total - gap
        done += share
        for eighth in range(start // _EIGHTH, (end - 1) // _EIGHTH + 1):
            low, high = max(0, start - eighth * _EIGHTH), min(_EIGHTH, end - eighth * _EIGHTH)
            if eighth % 2:
                low, high = _EIGHTH - high, _EIGHTH - low
            _arc(canvas, eighth, low, high, color)


def _arc(canvas: "Canvas", eighth: int, low: int, high: int, color: int) -> None:
    """Part of one eighth of the rim, as a run of pixels for each step along its nearest axis.

    `low` and `high` are angles from that axis. A run's ends are in thirds of a pixel.
    """
    panel = canvas.panel
    outer = min(panel.width, panel.height) // 2 - 2
    inner = outer - max(3, outer // 14)
    # Rounded well short of a board's 32-bit floats.
    (sin_low, cos_low), (sin_high, cos_high) = [
        (int(sin(a * pi / 4 / _EIGHTH) * 256 + 0.5), int(cos(a * pi / 4 / _EIGHTH) * 256 + 0.5))
        for a in (low, high)
    ]
    first, runs = inner * sin_low // 256, array("H")
    for step in range(first, outer * sin_high // 256 + 1):
        along = 6 * step + 3  # sixths of a pixel
        near = int(sqrt(36 * inner * inner - along * along) + 1) // 2
        far = int(sqrt(36 * outer * outer - along * along) + 1) // 2
        near = max(
            near,
            3 * step if high == _EIGHTH else along * cos_high // sin_high // 2 if sin_high else far,
        )
        if sin_low:
            far = min(far, along * cos_low // sin_low // 2)
        runs.append(near)
        runs.append(far)
    upright = eighth % 4 in (0, 3)
    right, down = eighth < 4, 1 < eighth < 6
    steps, reach = (
        (first, first + len(runs) // 2),
        (inner * cos_high // 256 - 1, outer * cos_low // 256 + 1),
    )
    xs, ys = (steps, reach) if upright else (reach, steps)
    x = panel.width // 2 + (xs[0] if right else -xs[1])
    y = panel.height // 2 + (ys[0] if down else -ys[1])
    area = (x, y, xs[1] - xs[0], ys[1] - ys[0])
    canvas.custom(
        area,
        color,
        _paint,
        (upright, right, down, first, runs, panel.width // 2, panel.height // 2),
    )


def _paint(painter: "Any", op: "Any") -> None:
    upright, right, down, first, runs, x, y = op[OP_ARGUMENT]
    band, palette = painter.band, painter.palette(op[OP_COLOR], op[OP_BACKGROUND])
    inks = [palette.pixel(level, 0) for level in range(4)]
    x, y = x - painter.left, y - painter.top
    start, end = 0, len(runs) // 2
    if not upright:
        rows = painter.bottom - painter.top
        start, end = (
            max(0, (-y if down else y - rows) - first),
            min(end, (rows - y if down else y) - first),
        )
    forward, outward = (right, down) if upright else (down, right)
    along, across = (x, y) if upright else (y, x)
    for index in range(start, end):
        near, far = runs[2 * index], runs[2 * index + 1]
        if near >= far:
            continue
        at = along + first + index if forward else along - 1 - first - index
        near, far = (near, far) if outward else (-far, -near)
        for edge, size, level in (
            (near // 3, 1, 3 - near % 3),
            (near // 3 + 1, far // 3 - near // 3 - 1, 3),
            (far // 3, far % 3 > 0, far % 3),
        ):
            if upright:
                band.fill_rect(at, across + edge, 1, size, inks[level])
            else:
                band.fill_rect(across + edge, at, size, 1, inks[level])
