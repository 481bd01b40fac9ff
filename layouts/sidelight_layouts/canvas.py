"""What shapes draw on. It only lists draw ops, and keeps them to tell what has changed.

An op is (top, bottom, left, right, kind, color, background, …), where `background` is the colour
that its soft edges blend into. BOX adds a radius; GLYPHS a font and codes; CUSTOM a function that
paints and its argument.

A part stores BOX and GLYPHS as (top, bottom, left, right, style, radius or codes), which takes a
third less of a board's heap. A style's bits hold the kind, both colours and the font's number.
"""

from sidelight_layouts.font import MARKS, encode
from sidelight_layouts.local import Local, next_change, text_at
from sidelight_layouts.theme import (
    ALERT,
    ALERT_PRESSED,
    BACKGROUND,
    CARD,
    PRESSED,
    TEXT,
    TRACK,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sidelight_layouts.font import Font
    from sidelight_layouts.panel import Panel

    DrawOp = tuple[Any, ...]
    Target = tuple[Any, ...]

BOX, GLYPHS, CUSTOM = range(3)
OP_TOP, OP_BOTTOM, OP_LEFT, OP_RIGHT, OP_STYLE, OP_DATA = range(6)
OP_COLOR, OP_BACKGROUND, OP_PAINT, OP_ARGUMENT = range(5, 9)  # of a CUSTOM op
TARGET_ACTION = 4  # after x, y, width and height
TIMER_TEXT, TIMER_DUE = 2, 3  # after the index of its op and the stamp from the view
LEFT, CENTRE, RIGHT = range(3)
KIND, ROLE = 3, 31  # masks
COLOR_AT, BACKGROUND_AT, FONT_AT = 2, 7, 12
_LEAST_BACKGROUND = 10  # pixels; a lower box, such as a dot, lies under the next box at most


class Part:
    """Draw ops that are kept for as long as what they were drawn from stays the same."""

    def __init__(self, key: object) -> None:
        self.key = key
        self.ops: list[DrawOp] = []
        self.targets: tuple[Target, ...] = ()
        self.timers: tuple[list[Any], ...] = ()
        self.top = self.bottom = 0
        self.is_urgent = False  # it has the fill of what needs the user


class Canvas:
    def __init__(self, panel: "Panel", replaced: "Callable[..., None]" = lambda *_: None) -> None:
        """`replaced` is told of the ops before and after, for each part that is drawn anew."""
        self.panel = panel
        self.local = Local()
        self.parts: list[Part] = []
        self.targets: list[Target] = []
        # A shape that draws only in parts may call this to have those so far painted at once.
        self.flush: Callable[[], None] = lambda: None
        self._replaced = replaced
        self._count = 0
        self._part = Part(None)
        self._boxes: list[DrawOp] = []

    def lay_out(self, draw: "Callable[..., None]", view: object, local: Local) -> None:
        """Run a shape. Each part replaces the old one at once, so the heap never holds both."""
        self.local, self.targets, self._count = local, [], 0
        self._draw(None, draw, (view,))
        while len(self.parts) > self._count:
            self._replaced(self.parts.pop().ops, ())

    def part(self, draw: "Callable[..., None]", *args: object) -> None:
        """Call `draw(canvas, *args)`, unless it would draw what it did last time.

        It must depend on its arguments alone; timers, presses and focus are looked after. It lies
        above the ops that are in no part, and blends only into boxes of its own.
        """
        key, index = (draw, args), self._count
        if index < len(self.parts) and self.parts[index].key == key:
            self.targets.extend(self.parts[index].targets)
            self._count += 1
        else:
            self._draw(key, draw, args)

    def box(self, x: int, y: int, width: int, height: int, color: int, radius: int = 0) -> None:
        if width > 0 and height > 0:
            if 2 * radius > width or 2 * radius > height:
                radius = min(width, height) // 2
            background = (
                self._background(x + width // 2, y + height // 2)
                if radius and self._boxes
                else BACKGROUND
            )
            op = (
                y,
                y + height,
                x,
                x + width,
                color << COLOR_AT | background << BACKGROUND_AT,
                radius,
            )
            self._part.ops.append(op)
            if color == ALERT:
                self._part.is_urgent = True
            boxes = self._boxes
            if boxes and boxes[-1][OP_BOTTOM] - boxes[-1][OP_TOP] < _LEAST_BACKGROUND:
                boxes[-1] = op
            else:
                boxes.append(op)

    def outline(
        self, x: int, y: int, width: int, height: int, color: int, fill: int, radius: int, line: int
    ) -> None:
        self.box(x, y, width, height, color, radius)
        self.box(
            x + line, y + line, width - 2 * line, height - 2 * line, fill, max(0, radius - line)
        )

    def text(
        self,
        x: int,
        y: int,
        room: int,
        text: "Any",
        font: "Font",
        color: int = TEXT,
        align: int = LEFT,
    ) -> int:
        """Draw one line within `room`, cut with an ellipsis if need be, and return its width."""
        if not text and text != 0:
            return 0
        part = self._part
        codes: Any
        words = text if type(text) is str else text_at(text, self.local.clock)
        codes, width, index = words.encode(), 0, len(part.ops)
        if len(codes) == len(words):  # written out, since calls are slow and most text is ASCII
            advances = font.advances
            for code in codes:
                width += advances[code]
        else:
            codes = encode(words)
            width = font.measure(codes)
        if width > room:
            codes = font.shortened(codes, room)
            width, index = font.measure(codes), -1
        if words is not text:
            part.timers += ([index, text, words, next_change(text, self.local.clock)],)
        if width:
            x += (room - width) * align // 2
            background = (
                self._background(x + width // 2, y + font.ascent - 2) if self._boxes else BACKGROUND
            )
            style = (
                GLYPHS | color << COLOR_AT | background << BACKGROUND_AT | font.number << FONT_AT
            )
            part.ops.append((y, y + font.height, x, x + width, style, codes))
        return width

    def width(self, text: "Any", font: "Font") -> int:
        """How wide `text` would draw this now, given room."""
        return 0 if text is None else font.width(text_at(text, self.local.clock))

    def mark(self, x: int, y: int, mark: int, font: "Font", color: "int | None" = None) -> None:
        """A state's mark or an icon, in a square of `font.size`. A state has its own colour."""
        size = font.size
        if color is None:
            color = mark if mark < 8 else TEXT
        background = self._background(x + size // 2, y + size // 2)
        style = GLYPHS | color << COLOR_AT | background << BACKGROUND_AT | font.number << FONT_AT
        self._part.ops.append((y, y + size, x, x + size, style, bytes((MARKS + mark,))))

    def bar(self, x: int, y: int, width: int, height: int, percent: int, color: int = TEXT) -> None:
        panel = self.panel
        radius = panel.stroke if panel.one_bit else height // 2
        if panel.one_bit:
            self.outline(x, y, width, height, TRACK, BACKGROUND, radius, panel.stroke)
        else:
            self.box(x, y, width, height, TRACK, radius)
        if percent > 0:
            filled = max(min(width, 2 * radius), width * min(percent, 100) // 100)
            self.box(x, y, filled, height, color, radius)

    def card(
        self, x: int, y: int, width: int, height: int, action: "str | None" = None, fill: int = CARD
    ) -> None:
        """A rounded box that shows press and focus. Its target takes in half of each gap."""
        panel, local = self.panel, self.local
        radius, line, gap = panel.radius, panel.stroke, panel.gap
        if action:
            self.target(x - gap // 2, y - gap // 2, width + gap, height + gap, action)
            if action == local.pressed:
                fill = ALERT_PRESSED if fill == ALERT else PRESSED
        if action and action == local.focus:
            # It must differ from a one-bit card's own outline, and stand clear of a filled card.
            filled = fill in (ALERT, ALERT_PRESSED)
            line = (
                2 * line
                if panel.one_bit and not filled
                else line - (filled and height < 6 * panel.pad) or 1
            )
            self.outline(x, y, width, height, TEXT, BACKGROUND if filled else fill, radius, line)
            if filled:
                inset = 2 * line
                self.box(
                    x + inset, y + inset, width - 2 * inset, height - 2 * inset, fill, radius // 2
                )
        elif panel.one_bit and fill not in (ALERT, ALERT_PRESSED, BACKGROUND):
            self.outline(x, y, width, height, TEXT, fill, radius, line)
        elif fill != BACKGROUND:
            self.box(x, y, width, height, fill, radius)

    def target(self, x: int, y: int, width: int, height: int, action: str) -> None:
        """Take touches here. Buttons visit targets in the order in which they are made."""
        target = (x, y, width, height, action)
        self._part.targets += (target,)
        self.targets.append(target)

    def custom(self, area: "tuple[int, ...]", color: int, paint: object, argument: object) -> None:
        """Have `paint(painter, op)` called for each band that meets the area."""
        x, y, width, height = area
        op = (y, y + height, x, x + width, CUSTOM, color, BACKGROUND, paint, argument)
        self._part.ops.append(op)

    def draw_ops(self) -> "list[DrawOp]":
        """All of them in full, from the bottom up."""
        found = []
        for part in self.parts:
            for op in part.ops:
                style = op[OP_STYLE]
                if style != CUSTOM:
                    looks = (style & KIND, style >> COLOR_AT & ROLE, style >> BACKGROUND_AT & ROLE)
                    font = (self.panel.fonts[style >> FONT_AT],) if style & KIND == GLYPHS else ()
                    op = op[:OP_STYLE] + looks + font + op[OP_DATA:]
                found.append(op)
        return found

    def _draw(self, key: object, draw: "Callable[..., None]", args: "tuple[object, ...]") -> None:
        outer, boxes, index = self._part, self._boxes, self._count
        part = self._part = Part(key)
        self._boxes, self._count = [], index + 1
        before = self.parts[index].ops if index < len(self.parts) else ()
        self.parts[index : index + 1] = [part]
        draw(self, *args)
        self._part, self._boxes = outer, boxes
        top, bottom = self.panel.height, 0
        for op in part.ops:
            if op[OP_TOP] < top:
                top = op[OP_TOP]
            if op[OP_BOTTOM] > bottom:
                bottom = op[OP_BOTTOM]
        part.top, part.bottom = top, bottom
        self._replaced(before, part.ops)

    def _background(self, x: int, y: int) -> int:
        background = BACKGROUND
        for box in self._boxes:
            if box[OP_TOP] <= y < box[OP_BOTTOM] and box[OP_LEFT] <= x < box[OP_RIGHT]:
                background = box[OP_STYLE] >> COLOR_AT & ROLE
        return background
