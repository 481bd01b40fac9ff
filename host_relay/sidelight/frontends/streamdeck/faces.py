"""What is on one key or one dial's part of the strip, as a list of things to draw."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sidelight.content.states import LOOKS, PALETTE
from sidelight.content.text import cut
from sidelight.content.usage import LimitGauge
from sidelight.frontends.marks import state_index
from sidelight_layouts.font import Font

COLORS = {name: dark for name, (dark, _) in PALETTE.items()}
COLORS |= {state: look.dark for state, look in LOOKS.items()}
STRIP_SIZE = 200, 100


class Text(NamedTuple):
    x: int
    y: int
    text: str
    font: Font
    color: str
    shows_spaces: bool = False


class Mark(NamedTuple):
    """One of the board's: a state's or an icon."""

    x: int
    y: int
    number: int
    font: Font
    color: str


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    color: str
    radius: int = 0


Op = Text | Mark | Box


class Face(NamedTuple):
    width: int
    height: int
    fill: str
    ops: tuple[Op, ...] = ()


class Style(NamedTuple):
    """The size of a face, and the board's fonts that suit it."""

    width: int
    height: int
    pad: int
    strong: Font
    body: Font
    mono: Font
    large: Font

    @property
    def room(self) -> int:
        return self.width - 2 * self.pad

    def face(self, fill: str = "background", ops: Sequence[Op] = ()) -> Face:
        return Face(self.width, self.height, fill, tuple(ops))


@cache
def key_style(pixels: int) -> Style:
    if pixels <= 80:
        names = "bold13", "sans12", "mono13", "bold22"
    elif pixels <= 96:
        names = "bold16", "sans15", "mono17", "bold28"
    else:
        names = "bold22", "sans17", "mono17", "bold36"
    return Style(pixels, pixels, pixels // 15, *map(Font, names))


@cache
def strip_style() -> Style:
    return Style(*STRIP_SIZE, 12, *map(Font, ("bold22", "sans17", "mono17", "bold36")))


def pitch(font: Font) -> int:
    return font.size + 1


def lines_of(text: str, font: Font, room: int, most: int) -> list[str]:
    """Wrapped, and ending in an ellipsis if there was more."""
    rows: list[str] = []
    while text and len(rows) < most:
        end = max(1, font.fit(text[:room], room))
        if end < len(text):
            in_word = max(text.rfind(sign, 1, end) for sign in "/-_.") + 1
            end = max(0, text.rfind(" ", 0, end + 1)) or in_word or end
        is_last = len(rows) == most - 1
        rows.append(cut(text, room, font.width) if is_last else text[:end].removesuffix(" ·"))
        text = text[end:].removeprefix(" ·").lstrip()
    return rows


def card(
    style: Style, state: str, corner: str, names: Sequence[str], doing: Sequence[str], quiet: bool
) -> Face:
    """A session. Its texts have been fitted, to `card_lines` in all."""
    fill, ink, soft, tint = _colors(state, state == "needs_you")
    pad, body, size = style.pad, style.body, style.large.size
    ops: list[Op] = [
        Mark(pad, pad, state_index(state), style.large, "muted" if quiet else tint),
        Text(style.width - pad - body.width(corner), body.centred(pad, size), corner, body, soft),
    ]
    y = style.height - pad - card_lines(style) * pitch(body) - 1
    top = y - pitch(style.strong) - 1
    ops.append(Text(pad, top, names[0], style.strong, "muted" if quiet else ink))
    for number, line in enumerate([*names[1:], *doing], 1):
        color = ink if number < len(names) and not quiet else soft
        ops.append(Text(pad, y, line, body, color))
        y += pitch(body)
    return style.face(fill, ops)


def card_lines(style: Style) -> int:
    """How many lines fit on a session's key, below its name."""
    return (style.room - style.large.size - pitch(style.strong)) // pitch(style.body)


def button(
    style: Style, label: str, mark: str | int | None = None, note: str = "", fill: str = "card"
) -> Face:
    """`mark` is a state or an icon. It is left out where the words need its room."""
    filled = fill not in ("card", "background")
    _, ink, soft, tint = _colors(mark if isinstance(mark, str) else "text", filled)
    body, room = style.body, style.room
    height = style.height - style.pad - pitch(body) * bool(note)
    font = style.strong
    if any(font.width(word) > room for word in label.split()) or not fits(style, label, note, font):
        font = body
    lines = lines_of(label, font, room, height // pitch(font))
    used = len(lines) * pitch(font) + pitch(body) * bool(note)
    size = 0 if mark is None or used + style.large.size > style.height - 6 else style.large.size + 2
    y = (style.height - used - size) // 2
    ops: list[Op] = []
    if size and mark is not None:
        number = state_index(mark) if isinstance(mark, str) else mark
        ops.append(Mark((style.width - style.large.size) // 2, y, number, style.large, tint))
    y += size - 1
    for line in lines:
        ops.append(_centred(style, y, line, font, ink))
        y += pitch(font)
    if note:
        ops.append(_centred(style, y + 1, cut(note, room, body.width), body, soft))
    return style.face(fill, ops)


def fits(style: Style, label: str, note: str = "", font: Font | None = None) -> bool:
    """Whether a button shows all of its label."""
    font = font or style.body
    most = (style.height - style.pad - pitch(style.body) * bool(note)) // pitch(font)
    return len(lines_of(label, font, style.room, most + 1)) <= most


def with_progress(face: Face, share: float) -> Face:
    """The face with a bar that shows how much of a hold has passed."""
    tall = face.height // 12
    color = "text" if face.fill in ("card", "background") else "on_alert"
    bar = Box(0, face.height - tall, round(face.width * share), tall, color)
    return face._replace(ops=(*face.ops, bar))


def gauges(style: Style, title: str, limits: Sequence[LimitGauge], foot: str = "") -> Face:
    """A bar for each of the first two limits, and a line below if there is room."""
    pad, body, room = style.pad, style.body, style.room
    is_wide, tall = style.width > style.height, max(3, style.height // 20)
    step = pitch(body) + (3 if is_wide else tall + 2 + style.height // 40)
    y = pad // 2 + is_wide
    ops: list[Op] = [Text(pad, y, cut(title, room, style.strong.width), style.strong, "text")]
    y += pitch(style.strong) + 1 + is_wide
    for limit in limits[:2]:
        color, percent = limit.tint or "text", f"{limit.percent}%"
        x, wide, top = pad, room, y + pitch(body) + 1
        if is_wide:
            x, top, tall = pad + body.width("30d "), y + body.ascent - 10, 8
            wide = style.width - pad - body.width("  100%") - x
        ops += [
            Text(pad, y, limit.window, body, "muted"),
            Text(style.width - pad - body.width(percent), y, percent, body, color),
            Box(x, top, wide, tall, "track", tall // 2),
        ]
        if limit.percent:
            ops.append(Box(x, top, max(tall, wide * limit.percent // 100), tall, color, tall // 2))
        y += step
    for line in lines_of(foot, body, room, (style.height - y - 2) // pitch(body)):
        ops.append(Text(pad, y, line, body, "muted"))
        y += pitch(body)
    return style.face(ops=ops)


def figure(style: Style, title: str, value: str) -> Face:
    """One number, as large as it fits."""
    fonts = style.large, style.strong
    font = next((it for it in fonts if it.width(value) <= style.room), style.body)
    y = (style.height - pitch(style.body) - font.height) // 2
    return style.face(
        ops=[
            _centred(style, y, cut(title, style.room, style.body.width), style.body, "muted"),
            _centred(style, y + pitch(style.body), value, font, "text"),
        ]
    )


def _centred(style: Style, y: int, text: str, font: Font, color: str) -> Text:
    return Text((style.width - font.width(text)) // 2, y, text, font, color)


def _colors(tint: str, filled: bool) -> tuple[str, str, str, str]:
    """The fill, then those of the main text, the other text and the mark."""
    if filled:
        return "alert", "on_alert", "on_alert", "on_alert"
    return "card", "text", "muted", tint
