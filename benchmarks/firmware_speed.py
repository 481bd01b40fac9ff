"""How long a 320x240 ESP32 board would take to paint. An estimate: no board is involved.

    python benchmarks/firmware_speed.py [--micropython PATH]

Desktop MicroPython runs the board's compiled screen, painter and LCD driver. The estimate is its
least time x 100, plus the bytes' time on the SPI wire. It leaves out garbage collection and the
reading of flash.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from sidelight.boards.bundle import slot_files
from sidelight.boards.catalogue import find_board
from sidelight.fleet.model import State
from sidelight.views.page import Context, Route
from sidelight.views.screens import SCREENS, build
from sidelight_layouts.capacity import capacity
from sidelight_layouts.panel import Panel
from sidelight_sim.scenes import scene_context

SLOWER = 100
SPI_HERTZ = 40e6
TARGETS = {"screen": 150, "row": 40, "tick": 10}  # milliseconds
_HEAP_KB = 256  # enough that no collection falls inside a timing
Step = tuple[dict[str, Any], int, bool]  # a view, the clock, and whether nothing is kept


def cases(ctx: Context) -> dict[str, list[Step]]:
    """The last step of each is the one that is timed."""
    deck = build(Route(), ctx).view
    infra = next(each for each in ctx.sessions.values() if each.project == "infra")
    done = replace(infra, state=State.DONE, since=ctx.now)
    after = build(Route(), replace(ctx, sessions={**ctx.sessions, infra.key: done})).view
    key = deck["rows"][1]
    edited = {**deck, key: [*deck[key][:2], "Bash npm test -- --watch", *deck[key][3:]]}
    steps: dict[str, list[Step]] = {
        "screen: deck": [(deck, 0, True), (dict(deck), 0, True)],
        "row: a new tool call": [(deck, 0, False), (edited, 0, False)],
        "row: working to done": [(deck, 0, False), (after, 0, False)],
        "tick: one timer": [(deck, 0, False), (deck, 1, False)],
    }
    for screen in SCREENS[1:]:
        view = build(Route(screen), ctx).view
        steps[f"screen: {screen}"] = [(view, 0, True), (view, 0, True)]
    return steps


def measure(micropython: str, runs: int = 400) -> dict[str, list[int]]:
    board = find_board("cyd")
    panel = Panel(board.width, board.height, board.dpi, touch=True)
    ctx = replace(scene_context("design", capacity(panel)), frozen=False)
    job = {"panel": ctx.capacity["panel"], "turns": board.rotation // 90, "runs": runs}
    script = Path(__file__).parent / "board" / "paint.py"
    command = [micropython, "-X", f"heapsize={_HEAP_KB}k", str(script)]
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in slot_files(board, compiled=True).items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        environment = os.environ | {"MICROPYPATH": folder}
        for name, steps in cases(ctx).items():
            Path(folder, "job.json").write_text(json.dumps(job | {"steps": steps}))
            results[name] = json.loads(
                subprocess.check_output(command, cwd=folder, env=environment)
            )
    return results


@click.command(help=__doc__)
@click.option("--micropython", envvar="SIDELIGHT_MICROPYTHON", default="micropython")
def main(micropython: str) -> None:
    print("| Case | Desktop µs, least / median | SPI bytes | Allocated | Estimate ms | Target |")
    print("|---|---|---|---|---|---|")
    missed = False
    for name, (least, median, sent, allocated) in measure(micropython).items():
        estimate = least * SLOWER / 1000 + sent * 8000 / SPI_HERTZ
        target = TARGETS[name.partition(":")[0]]
        missed |= estimate > target
        print(
            f"| {name} | {least} / {median} | {sent:,} | {allocated:,} | {estimate:.0f} | {target} |"
        )
    sys.exit(missed)


if __name__ == "__main__":
    main()
