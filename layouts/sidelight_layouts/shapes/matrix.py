"""Whatever an LED matrix is sent: the most urgent state, then a mark for each session."""

from sidelight_layouts.theme import BLUE, ENDED, GREEN, IDLE, RED, WHITE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas

# By state, a byte a row with the leftmost pixel highest.
_ICONS = (
    b"\x10\x38\x28\x6c\x7c\xee\xfe",
    b"\xc6\xee\x7c\x38\x7c\xee\xc6",
    b"\x38\x44\x8a\x92\xa2\x44\x38",
    b"\x30\x70\xc0\xc6\xc6\x7c\x38",
    b"\x00\x02\x06\x8c\xd8\x70\x20",
    b"\x00\x38\x44\x44\x44\x38\x00",
    b"\x38\x44\x04\x08\x10\x00\x10",
    b"\x00\x00\x38\x38\x38\x00\x00",
)
_MARKS = (
    b"\x40\xe0\xe0", b"\xa0\x40\xa0", b"\x60\xe0\xc0", b"\xc0\x80\xe0",
    b"\x20\xa0\x40", b"\x40\xa0\x40", b"\xe0\x20\x40", b"\x00\x40\x00",
)  # fmt: skip
_NO_RELAY = b"\x00\x00\x00\xdb\x00\x00\x00"
_MOST_MARKS = 64


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    width, height = canvas.panel.width, canvas.panel.height
    if view["shape"] == "card":
        _card(canvas, width, height)
        return
    counts = view.get("n", ())
    states = [state for state, count in enumerate(counts) for _ in range(min(count, _MOST_MARKS))]
    state = states[0] if states else IDLE if counts else view.get("state")
    if state is None or canvas.local.banner:
        _bitmap(canvas, (width - 8) // 2, (height - 7) // 2, _NO_RELAY, IDLE)
        return
    wide = width >= height
    x, y = (0, (height - 7) // 2) if wide else ((width - 7) // 2, 0)
    _bitmap(canvas, x, y, _ICONS[state], state if states or not counts else ENDED)
    along, across = (width - 9, height) if wide else (height - 9, width)
    for size in (3, 2, 1):
        lanes, places = max(1, (across + 1) // (size + 1)), max(0, along + 1) // (size + 1)
        if lanes * places >= len(states):
            break
    used = max(1, min(lanes, -(-len(states) // max(1, places))))
    start = (across + 1 - used * (size + 1)) // 2
    for index, state in enumerate(states[: min(_MOST_MARKS, lanes * places)]):
        far, side = 9 + index % places * (size + 1), start + index // places * (size + 1)
        x, y = (far, side) if wide else (side, far)
        if size == 3:
            _bitmap(canvas, x, y, _MARKS[state], state)
        else:
            canvas.box(x, y, size, size, state)


def _card(canvas: "Canvas", width: int, height: int) -> None:
    """An arrow that points up, then the letters R, G and B in their colours."""
    signs = (
        (b"\x20\x70\xa8\x20\x20", WHITE),
        (b"\xe0\x90\xe0\xa0\x90", RED),
        (b"\x70\x80\xb0\x90\x70", GREEN),
        (b"\xe0\x90\xe0\x90\xe0", BLUE),
    )
    for index, (rows, color) in enumerate(signs):
        far = 1 + index * max(width, height) // 4
        _bitmap(canvas, far if width >= height else 1, 1 if width >= height else far, rows, color)


def _bitmap(canvas: "Canvas", x: int, y: int, rows: bytes, color: int) -> None:
    for down, bits in enumerate(rows):
        run = 0
        for column in range(9):
            if bits << column & 128:
                run += 1
            elif run:
                canvas.box(x + column - run, y + down, run, 1, color)
                run = 0
