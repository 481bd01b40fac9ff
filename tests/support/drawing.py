"""What must hold of every drawing, checked on its strokes."""

from itertools import combinations
from math import hypot

from sidelight_layouts.canvas import BOX, GLYPHS
from sidelight_layouts.font import MARKS, PUNCTUATION
from sidelight_layouts.local import Local
from sidelight_layouts.panel import Panel
from sidelight_layouts.theme import BACKGROUND
from sidelight_sim.still import Still

# Width, height, dpi, kind, round and touch of real boards.
GLASSES = {
    "cyd": (320, 240, 143, "lcd", False, True),
    "fine": (320, 240, 200, "lcd", False, True),
    "stick": (240, 135, 242, "lcd", False, False),
    "round": (240, 240, 188, "lcd", True, True),
    "large": (480, 320, 165, "lcd", False, True),
    "long": (480, 222, 227, "lcd", False, True),
    "tag": (296, 128, 112, "epaper", False, False),
    "paper": (800, 480, 124, "epaper", False, False),
}


def panel_named(name, turned=False, theme=None):
    width, height, *rest = GLASSES[name]
    return Panel(*((height, width) if turned else (width, height)), *rest, theme)


def local_with(**facts):
    local = Local()
    vars(local).update(facts)
    return local


def laid_out(view, panel, local=None):
    """The strokes, lowest first, and the targets."""
    screen = Still(panel).screen
    screen.differs(view, local or Local())
    return list(screen.canvas.draw_ops()), screen.targets


def texts(view, panel, local=None):
    """Every line of text that is drawn."""
    strokes, _ = laid_out(view, panel, local)
    return [_words(each) for each in strokes if each[4] == GLYPHS and not _is_mark(each)]


def faults(view, panel, local=None):
    strokes, targets = laid_out(view, panel, local)
    found = [f"{_name(each)} leaves the glass" for each in strokes if not _on_glass(each, panel)]
    seen = []
    for index, stroke in enumerate(strokes):
        if stroke[4] != GLYPHS:
            continue
        ink = _ink(stroke)
        over = [box for box in strokes[index:] if box[4] == BOX and _meet(ink, box)]
        if any(_within(ink, box) for box in over):
            continue
        seen.append(stroke)
        if over:
            found.append(f"{_name(stroke)} is partly hidden by {_name(over[0])}")
        under = [box for box in strokes[:index] if box[4] == BOX and _meet(ink, box)]
        if under and not _within(
            (ink[0], ink[1] - 1, *ink[2:]), under[-1]
        ):  # few letters reach so low
            found.append(f"{_name(stroke)} crosses the edge of {_name(under[-1])}")
        ground = under[-1][5] if under else BACKGROUND
        ratio = contrast(panel.colors[stroke[5]], panel.colors[ground])
        if ratio < (3 if _is_mark(stroke) else 4.5):
            found.append(f"{_name(stroke)} has a contrast of {ratio:.1f}")
    found += [
        f"{_name(one)} overlaps {_name(other)}"
        for one, other in combinations(seen, 2)
        if _meet(_ink(one), _ink(other))
    ]
    return found + _target_faults(targets, panel)


def contrast(one, other):
    """WCAG's ratio, of colours as a 16-bit panel shows them."""
    dark, light = sorted((_luminance(one), _luminance(other)))
    return (light + 0.05) / (dark + 0.05)


def _luminance(color):
    shares = ((color >> 19) / 31, (color >> 10 & 63) / 63, (color >> 3 & 31) / 31)
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def _target_faults(targets, panel):
    boxes = [
        (max(0, y), min(panel.height, y + height), max(0, x), min(panel.width, x + width), action)
        for x, y, width, height, action in targets
    ]
    found = [f"two targets are {a[4]!r}" for a, b in combinations(boxes, 2) if a[4] == b[4]]
    if not panel.touch:
        return found
    for top, bottom, left, right, action in boxes:
        millimetres = min(bottom - top, right - left) * 25.4 / panel.dpi
        if millimetres < 7:
            found.append(f"target {action!r} is {millimetres:.1f} mm")
    return found + [
        f"targets {a} and {b} overlap" for a, b in combinations(boxes, 2) if _meet(a, b)
    ]


def _on_glass(stroke, panel):
    top, bottom, left, right = _ink(stroke) if stroke[4] == GLYPHS else stroke[:4]
    if top < 0 or left < 0 or bottom > panel.height or right > panel.width:
        return False
    fills_the_width = stroke[4] == BOX and right - left >= panel.width - 2
    if not panel.round or fills_the_width or stroke[4] not in (BOX, GLYPHS):
        return True
    curve = stroke[7] if stroke[4] == BOX else 0
    across = max(panel.width / 2 - left, right - panel.width / 2) - curve
    down = max(panel.height / 2 - top, bottom - panel.height / 2) - curve
    return hypot(across, down) + curve <= min(panel.width, panel.height) / 2


def _ink(stroke):
    """Without the room above capitals that only accents use."""
    top, bottom, left, right, *_, font, _ = stroke
    return (top if _is_mark(stroke) else top + font.ascent - font.cap - 1), bottom, left, right


def _is_mark(stroke):
    return len(stroke[8]) == 1 and MARKS <= stroke[8][0] < 160


def _meet(one, other):
    return one[0] < other[1] and other[0] < one[1] and one[2] < other[3] and other[2] < one[3]


def _within(one, other):
    return other[0] <= one[0] and one[1] <= other[1] and other[2] <= one[2] and one[3] <= other[3]


def _words(stroke):
    return "".join(PUNCTUATION[c - 128] if 128 <= c < MARKS else chr(c) for c in stroke[8])


def _name(stroke):
    what = (
        "a box" if stroke[4] != GLYPHS else "a mark" if _is_mark(stroke) else repr(_words(stroke))
    )
    return f"{what} at {stroke[2]},{stroke[0]} to {stroke[3]},{stroke[1]}"
