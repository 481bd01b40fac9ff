"""How long a 320x240 ESP32 board would take to paint. An estimate: no board is involved.

Desktop MicroPython runs the board's compiled screen, painter and LCD driver. The estimate is 100
times its time, with garbage collection in the capped heap, plus the bytes' time on the SPI wire.
The time is the mean of the best batch of ten runs, to leave out a busy machine. A board's flash is
slower than that ratio, so the first use of a shape or a glyph takes longer than is counted here.
"""

from msgspec.structs import replace

from benchmarks.rigs.bare_board import BOARD, context_of, running
from benchmarks.rows import Row
from sidelight.fleet.model import State
from sidelight.frontends.board.screens import SCREENS, build
from sidelight.frontends.board.screens.page import Context, Route, View

_SLOWER = 100
_TARGETS = {"screen": 150, "row": 40, "tick": 10}  # milliseconds
_Step = tuple[View, int, bool]  # a view, the clock, and whether nothing is kept


def measure(quick: bool = False) -> list[Row]:
    ctx = context_of("design")
    job = {"panel": ctx.capacity["panel"], "turns": BOARD.rotation // 90}
    rows = []
    for name, steps in _cases(ctx).items():
        estimate, desktop = _estimate(job | {"steps": steps, "batches": 3 if quick else 100})
        target = _TARGETS[name.partition(",")[0]]
        figure = f"{estimate:.0f} ms ({desktop:.0f} µs on the desktop)"
        rows.append(Row(f"ESP32 estimate: {name}", figure, f"{target} ms", estimate <= target))
    return rows


def _cases(ctx: Context) -> dict[str, list[_Step]]:
    """The last step of each is the one that is timed."""
    views = {screen: build(Route(screen), ctx).view for screen in SCREENS}
    deck = views["deck"]
    infra = next(each for each in ctx.sessions.values() if each.project == "infra")
    done = replace(infra, state=State.DONE, since=ctx.now)
    after = build(Route(), replace(ctx, sessions={**ctx.sessions, infra.key: done})).view
    key = deck["rows"][1]
    edited = {**deck, key: [*deck[key][:2], "Bash npm test -- --watch", *deck[key][3:]]}
    return {
        **{f"screen, {name}": [(view, 0, True), (view, 0, True)] for name, view in views.items()},
        "screen, back from flow to deck": [(views["flow"], 0, False), (deck, 0, False)],
        "row, a new tool call": [(deck, 0, False), (edited, 0, False)],
        "row, working to done": [(deck, 0, False), (after, 0, False)],
        "tick, one timer": [(deck, 0, False), (deck, 1, False)],
    }


def _estimate(job: object) -> tuple[float, float]:
    """Milliseconds on a board, and microseconds here."""
    with running("paint", job) as process:
        *batches, sent = map(int, process.communicate()[0].split())
    desktop = min(batches)
    return (desktop * _SLOWER + sent * 8 / BOARD.display.mhz) / 1000, desktop
