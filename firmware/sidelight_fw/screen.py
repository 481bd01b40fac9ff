"""Shows a view, laying out and painting only what has changed."""

from sidelight_fw import unload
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
    TARGET_ACTION,
    TIMER_DUE,
    TIMER_TEXT,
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
_BUFFER_BYTES = 16_384
_NOTHING_WRITTEN = (0, 0, 0)
_UNKNOWN = {"title": "Update this display", "lines": ["On your computer, run", "sidelight flash"]}


class Screen:
    """`on_progress` is called often during `show`, so that input can be polled.

    Shapes, fonts and palettes are kept from one screen to the next only if `can_cache` is set.
    """

    def __init__(
        self,
        display: "Any",
        panel: "Panel",
        buffer: "bytearray | None" = None,
        on_progress: "Callable[[], None]" = lambda: None,
    ) -> None:
        self.can_cache = False
        self._display = display
        self._panel = panel
        self._on_progress = on_progress
        self._glyphs = GlyphStore(panel.fonts, buffer or bytearray(_BUFFER_BYTES))
        self._painter = Painter(panel, self._glyphs)
        self.canvas = Canvas(panel, self._compare)
        self._view: dict[str, Any] = {}
        self._shape = ""
        self._draw_shape: Callable[[Canvas, dict[str, Any]], None] | None = None
        self._input: tuple[Any, ...] = (None, None, 0)
        self._facts: object = None
        self._clock = 0
        self._written_to = _NOTHING_WRITTEN  # the last band's top, bottom and right
        self._is_laid_out = False
        self._whole = [[0, panel.height, 0, panel.width]]
        self._dirty = self._whole  # areas as top, bottom, left and right

    @property
    def targets(self) -> "list[Target]":
        return self.canvas.targets

    def show(self, view: "dict[str, Any]", local: "Local") -> None:
        """Bring an LCD or a matrix up to date."""
        self._is_laid_out = False
        self.canvas.flush = self._paint_early  # which only an LCD can do
        if self.differs(view, local):
            self._is_laid_out = True
            self._paint_dirty()
        if self._panel.kind == "matrix" and self._is_laid_out:
            self._display.flush()
        self._close_fonts()

    def preload(self) -> None:
        """Do now what would hold up the first deck, and the first session opened from it."""
        panel = self._panel
        if self.can_cache and panel.fonts:
            __import__(_SHAPES + ("dial" if panel.round else "deck"))
            __import__(_SHAPES + "flow")
            for font in panel.fonts:
                if font is not panel.huge:
                    self._glyphs.open(font)

    def is_painted(self, x: int, y: int) -> bool:
        """During `show`, whether this pixel already shows the new view."""
        band_top, band_bottom, band_right = self._written_to
        for index, (top, bottom, left, right) in enumerate(self._dirty):
            if top <= y < bottom and left <= x < right:
                is_written = y < band_top or (y < band_bottom and x < band_right)
                return self._is_laid_out and index == 0 and is_written
        return self._is_laid_out

    def drop_shapes(self) -> None:
        """All but the deck's, to which every path returns."""
        unload(_SHAPES, but=_SHAPES + "deck")

    def drop_caches(self) -> None:
        """The shape in use stays, since its function refers to it."""
        self._glyphs.close()
        self._painter.forget()
        unload(_SHAPES)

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
        for _, y, _, rows, data in self._painter.bands(self.canvas.parts, *self._whole[0]):
            yield y, rows, data
        self._close_fonts()

    def missing_glyphs(self) -> "Any":
        sent = self._glyphs.sent
        return sent.ask(self.canvas.parts, not self._panel.one_bit) if sent and sent.stale else []

    def add_glyph(self, payload: "Any") -> None:
        if self._glyphs.sent:
            self._glyphs.sent.add(payload)
            self._glyphs.forget()

    def forget_asked(self) -> None:
        if self._glyphs.sent:
            self._glyphs.sent.forget_asked()

    def _paint_early(self) -> None:
        if self._dirty is not self._whole:
            self._paint_dirty()

    def _paint_dirty(self) -> None:
        self._on_progress()
        dirty = self._dirty = self._urgent_first()
        while dirty:
            for x, y, width, rows, data in self._painter.bands(self.canvas.parts, *dirty[0]):
                self._display.write(x, y, width, rows, data)
                self._written_to = (y, y + rows, x + width)
                self._on_progress()
            top = dirty.pop(0)[OP_TOP]
            if self._glyphs.sent:
                self._glyphs.sent.painted_from(top)
            self._written_to = _NOTHING_WRITTEN

    def _close_fonts(self) -> None:
        if not self.can_cache:
            self._glyphs.close()

    def _urgent_first(self) -> "list[list[int]]":
        """The dirty areas, cut so that the rows of the first part that needs the user lead."""
        start = end = 0
        for part in self.canvas.parts:
            if part.is_urgent:
                start, end = part.top, part.bottom
                break
        areas = []
        for first, last in ((start, end), (0, start), (end, self._panel.height)):
            for top, bottom, left, right in self._dirty:
                if max(top, first) < min(bottom, last):
                    areas.append([max(top, first), min(bottom, last), left, right])
        return areas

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
        self._on_progress()
        self.canvas.lay_out(self._draw, view, local)
        if self._glyphs.sent:
            self._glyphs.sent.stale = True

    def _redraw_targets(self, actions: "tuple[Any, ...]") -> None:
        """Not inline: a variable left holding a part would keep the old shape in the heap."""
        for part in self.canvas.parts:
            for target in part.targets:
                if target[TARGET_ACTION] in actions:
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
                if clock < timer[TIMER_DUE] and not went_back:
                    continue
                index, text, before, _ = timer
                words = timer[TIMER_TEXT] = text_at(text, clock)
                timer[TIMER_DUE] = next_change(text, clock)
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
        ops[index] = op[:OP_DATA] + (codes,)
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
        self._dirty = self._whole
        if not self.can_cache:
            self.drop_caches()
        try:
            self._draw_shape = __import__(_SHAPES + shape, None, None, ["draw"]).draw
        except (ImportError, OSError):  # from a newer relay
            from sidelight_layouts.shapes.notice import draw

            self._draw_shape = lambda canvas, _: draw(canvas, _UNKNOWN)

    def _mark_dirty(self, op: "DrawOp", skipped: int = 0) -> None:
        top, bottom, panel = op[OP_TOP], op[OP_BOTTOM], self._panel
        # A glyph may overhang its text by a pixel.
        left, right = op[OP_LEFT] + skipped - 1, op[OP_RIGHT] + 1
        if top < 0 or left < 0 or bottom > panel.height or right > panel.width:
            top, bottom = max(0, top), min(panel.height, bottom)
            left, right = max(0, left), min(panel.width, right)
            if top >= bottom or left >= right:
                return
        apart = []
        for area in self._dirty:
            y1, y2, x1, x2 = area
            if y1 >= bottom or y2 <= top:
                apart.append(area)
            elif y1 <= top and bottom <= y2 and x1 <= left and right <= x2:
                return
            else:
                top, bottom = min(top, y1), max(bottom, y2)
                left, right = min(left, x1), max(right, x2)
        self._dirty = apart + [[top, bottom, left, right]]
