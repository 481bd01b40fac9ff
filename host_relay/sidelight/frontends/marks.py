"""States and styles of text, as the layouts number them for a board or a Stream Deck."""

from sidelight.content.parts import BlockStyle
from sidelight.fleet.model import State
from sidelight_layouts.shapes.text import CODE, HEADING, MINUS, NOTE, PLUS, PROSE, TROUBLE
from sidelight_layouts.theme import ENDED, TEXT

LINE_STYLES: dict[BlockStyle, str] = {
    "prose": PROSE, "code": CODE, "heading": HEADING, "note": NOTE, "trouble": TROUBLE,
    "field": HEADING, "added": PLUS, "removed": MINUS, "context": CODE,
}  # fmt: skip
_INDEXES = {state.value: index for index, state in enumerate(State)} | {"stopped": ENDED}


def state_index(state: str) -> int:
    """It picks a mark and a colour."""
    return _INDEXES[state]


def color(tint: str | None) -> int:
    return _INDEXES[tint] if tint else TEXT
