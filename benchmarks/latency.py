"""From a hook, or a line appended to a transcript, to the last pixel on the glass."""

import random
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from benchmarks.rigs.agents import open_sessions, perform
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rigs.stopwatch import View, mentions, milliseconds, relay_and_board
from benchmarks.rows import Row
from sidelight_sim.demo.actors import Cue

_TARGETS = {  # milliseconds
    "Hook to last pixel: a new tool call": 60,
    "Hook to last pixel: a row turns amber and moves to the top": 60,
    "Transcript append to last pixel": 120,
}


def measure(quick: bool = False) -> list[Row]:
    dice = random.Random(1)
    times = defaultdict(list)
    by_hook, by_request, by_file = _TARGETS
    with scratch_home() as home:
        sessions = open_sessions(home, 4)
        with relay_and_board() as (_, stopwatch):

            def lap(name: str, cue: Cue, wanted: Callable[[View], bool]) -> None:
                time.sleep(dice.uniform(0.1, 0.2))  # out of step with beats and ticks
                times[name].append(stopwatch.time(partial(perform, home, [cue]), wanted))

            for number in range(10 if quick else 40):
                session, first, second = dice.choice(sessions), f"make a{number}", f"make b{number}"
                session.at = time.time()
                call = session.start_command(first)
                session.hook("PermissionRequest", tool_name="Bash", tool_input={"command": first})
                line, hook, request = session.take()
                lap(by_hook, hook, mentions(first))
                perform(home, [line])
                lap(by_request, request, mentions(f"{first}?"))
                session.at = time.time()
                session.end_command(call, first)
                perform(home, session.take())
                stopwatch.board.wait_for_view(lambda view: "?" not in str(view))
                stopwatch.board.still_picture()

                session.at = time.time()
                call = session.start_command(second)
                lap(by_file, session.take()[0], mentions(second))
                session.end_command(call, second)
                perform(home, session.take())
    rows = []
    for name, target in _TARGETS.items():
        most, figure = milliseconds(times[name])
        rows.append(Row(name, figure, f"95% within {target} ms", most <= target))
    return rows
