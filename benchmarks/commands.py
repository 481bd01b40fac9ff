"""How soon the commands answer, against starting Python and doing nothing."""

import sys

from benchmarks.rigs.agents import open_sessions
from benchmarks.rigs.processes import SIDELIGHT, relay_process, run
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rows import Row

_CASES = (
    ("`sidelight --help`", [*SIDELIGHT, "--help"], 5),
    ("`status` against a running relay", [*SIDELIGHT, "status"], 12),
)


def measure(quick: bool = False) -> list[Row]:
    commands = [[sys.executable, "-c", ""], *(command for _, command, _ in _CASES)]
    with scratch_home() as home:
        open_sessions(home, 5)
        with relay_process():
            times = [[run(each).seconds for each in commands] for _ in range(5 if quick else 25)]
    bare, *best = (min(each) * 1000 for each in zip(*times, strict=True))
    return [
        Row(
            name,
            f"{ours:.0f} ms; {ours / bare:.1f}× a bare Python start of {bare:.0f} ms",
            f"under {most}×",
            ours < most * bare,
        )
        for (name, _, most), ours in zip(_CASES, best, strict=True)
    ]
