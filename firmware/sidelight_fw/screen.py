"""Keeps the panel equal to a view, laying out and painting only what has changed."""

from sidelight_fw import unload
from sidelight_fw.buffers import buffers
from sidelight_fw.glyph_store import GlyphStore
from sidelight_fw.painter import Painter
from sidelight_layouts.canvas import (
    FONT_AT,
    OP_BOTTOM,
    OP_DATA,
    OP_LEFT,
    OP_RIGHT,
    OP_STYLE,
    OP_TOP,
    Canvas,
)
from sidelight_layouts.font import encode
from sidelight_layouts.frame import cover
from sidelight_layouts.local import next_change, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from sidelight_layouts.canvas import DrawOp, Target
    from sidelight_layouts.local import Local
    from sidelight_layouts.panel import Panel

_SHAPES = "sidelight_layouts.shapes."
_UNKNOWN = {"title": "Update this display", "lines": ["On your computer, run", "sidelight flash"]}


class Screen:
    def __init__(self, display: "Any", panel: "Panel") -> None:
        self._display = display
        self._panel = panel
        band, block = buffers(panel.kind)
        self._glyphs = GlyphStore(panel.fonts, block)
        self._painter = Painter(panel, self._glyphs, band)
        self.canvas = Canvas(panel, self._compare)
        self._view: dict[str, Any] = {}
        self._shape = ""
        self._draw_shape: Callable[[Canvas, dict[str, Any]], None] | None = None
        self._input: tuple[Any, ...] = (None, None, 0)
        self._facts: object = None
        self._clock = 0
        self._whole = [[0, panel.height, 0, panel.width]]
        self._dirty = self._whole  # areas as top, bottom, left and right

    @property
    def targets(self) -> "list[Target]":
        return self.canvas.targets

    def show(self, view: "dict[str, Any]", local: "Local") -> None:
        """Bring an LCD or a matrix up to date."""
        if not self.differs(view, local):
            return
        for area in self._dirty:
            for band in self._painter.bands(self.canvas.parts, *area):
                self._display.write(*band)
        self._dirty = []
        if self._panel.kind == "matrix":
            self._display.flush()

    def differs(self, view: "dict[str, Any]", local: "Local") -> bool:
        sent = self._glyphs.sent
        if sent and sent.arrived:
            for op in sent.reveal(self.canvas.parts):
                self._mark_dirty(op)
        self._update(view, local)
        return bool(self._dirty)

    def bands(
        self, view: "dict[str, Any]", local: "Local"
    ) -> "Iterator[tuple[int, int, memoryview]]":
        """The whole picture, for e-paper."""
        self._update(view, local)
        self._dirty = []
        whole = self._painter.bands(self.canvas.parts, 0, self._panel.height, 0, self._panel.width)
        return ((y, rows, data) for _, y, _, rows, data in whole)

    def invalidate(self) -> None:
        self._dirty = self._whole

    def missing_glyphs(self) -> "Any":
        sent = self._glyphs.sent
        return sent.ask(self.canvas.parts) if sent and sent.stale else []

    def add_glyph(self, payload: "Any") -> None:
        if self._glyphs.sent:
            self._glyphs.sent.add(payload)

    def forget_asked(self) -> None:
        if self._glyphs.sent:
            self._glyphs.sent.forget_asked()

    def _update(self, view: "dict[str, Any]", local: "Local") -> None:
        facts = (local.banner, local.link, local.battery)
        input_state = (local.pressed, local.focus, local.hold)
        moved = local.clock != self._clock and self._tick(local.clock)
        if not moved and view is self._view and facts == self._facts and input_state == self._input:
            return
        if input_state != self._input:
            self._redraw_targets(input_state[:2] + self._input[:2])
        self._view, self._facts, self._input = view, facts, input_state
        self._load("matrix" if self._panel.kind == "matrix" else view["shape"])
        self.canvas.lay_out(self._draw, view, local)
        if self._glyphs.sent:
            self._glyphs.sent.stale = True

    def _redraw_targets(self, actions: "tuple[Any, ...]") -> None:
        """Not inline: a variable left holding a part would keep the old shape in the heap."""
        for part in self.canvas.parts:
            for target in part.targets:
                if target[4] in actions:
                    part.key = None

    def _compare(self, before: "Any", after: "Any") -> None:
        """Mark dirty the areas whose drawing changed."""
        if self._dirty is self._whole or before == after:
            return
        start = 0
        for op in before:
            if op in after[start:]:
                found = after.index(op, start)
                while start < found:
                    self._mark_dirty(after[start])
                    start += 1
                start += 1
            else:
                self._mark_dirty(op)
        for op in after[start:]:
            self._mark_dirty(op)

    def _draw(self, canvas: Canvas, view: "dict[str, Any]") -> None:
        assert self._draw_shape
        self._draw_shape(canvas, view)
        banner, toast = canvas.local.banner, view.get("toast")
        words = (None, banner) if banner else toast
        if words and self._panel.fonts:
            canvas.part(cover, words[0], words[1])

    def _tick(self, clock: int) -> bool:
        """Update the timers where they stand, and say whether one now needs another place."""
        moved, went_back, self._clock = False, clock < self._clock, clock
        for part in self.canvas.parts:
            for timer in part.timers:
                if clock < timer[3] and not went_back:
                    continue
                index, text, before, _ = timer
                words = timer[2] = text_at(text, clock)
                timer[3] = next_change(text, clock)
                if words == before:
                    continue
                if index < 0 or not self._update_timer(part.ops, index, encode(words)):
                    part.key, moved = None, True
        return moved

    def _update_timer(self, ops: "list[DrawOp]", index: int, codes: "Any") -> bool:
        op = ops[index]
        font = self._panel.fonts[op[OP_STYLE] >> FONT_AT]
        if font.measure(codes) != op[OP_RIGHT] - op[OP_LEFT]:
            return False
        ops[index] = op[:5] + (codes,)
        same = 0
        while same < len(codes) - 1 and codes[same] == op[OP_DATA][same]:
            same += 1
        self._mark_dirty(op, font.measure(codes[:same]))
        return True

    def _load(self, shape: str) -> None:
        if shape == self._shape:
            return
        self._shape, self._draw_shape = shape, None
        self.canvas.parts = []
        self._painter.forget()
        self.invalidate()
        unload(_SHAPES)
        try:
            self._draw_shape = __import__(_SHAPES + shape, None, None, ["draw"]).draw
        except ImportError:  # from a newer relay
            from sidelight_layouts.shapes.notice import draw

            self._draw_shape = lambda canvas, _: draw(canvas, _UNKNOWN)

    def _mark_dirty(self, op: "DrawOp", skipped: int = 0) -> None:
        top, bottom, panel = op[OP_TOP], op[OP_BOTTOM], self._panel
        left, right = (
            op[OP_LEFT] + skipped - 1,
            op[OP_RIGHT] + 1,
        )  # ink may overhang its text by a pixel
        if top < 0 or left < 0 or bottom > panel.height or right > panel.width:
            top, bottom = max(0, top), min(panel.height, bottom)
            left, right = max(0, left), min(panel.width, right)
            if top >= bottom or left >= right:
                return
        apart = []
        for area in self._dirty:
            if area[0] >= bottom or area[1] <= top:
                apart.append(area)
            elif area[0] <= top and bottom <= area[1] and area[2] <= left and right <= area[3]:
                return
            else:
                top, bottom = min(top, area[0]), max(bottom, area[1])
                left, right = min(left, area[2]), max(right, area[3])
        self._dirty = apart + [[top, bottom, left, right]]
