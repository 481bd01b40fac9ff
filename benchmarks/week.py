"""The relay's memory over more than a week of work, on a clock that is moved by hand."""

import os
import sys
import time
from pathlib import Path

from benchmarks.rigs.agents import OUTPUT, perform, session
from benchmarks.rigs.processes import Relay, relay_process
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rows import Row
from sidelight_sim.demo.actors import MAIN, Codex, Cue
from tests.faults import troubled_computer
from tests.support.simulated import simulated

_FILLING_DAYS = 2  # a session stays for 26 hours
_SHIFTS = 2  # a day; after each the relay gets the time to notice the clock
_SESSIONS_EACH = 10
_SETTLING_SECONDS = 2.5
_FLAT_MEGABYTES = 2


def measure(quick: bool = False) -> list[Row]:
    days, sizes, events = 2 if quick else 7, [], 0
    with scratch_home() as home, (home / "clock").open("w+b", buffering=0) as clock:
        for folder in ("claude/projects", "codex/sessions"):
            (home / folder).mkdir(parents=True)
        clock.write(troubled_computer.LAYOUT.pack(0, 0, 0))
        program = [sys.executable, troubled_computer.__file__, clock.name]
        with (
            simulated("cyd") as board,
            relay_process("--port", board.port, program=program) as relay,
        ):
            board.wait_for_view()
            for shift in range((_FILLING_DAYS + days) * _SHIFTS):
                ahead = shift * 86400 / _SHIFTS
                os.pwrite(clock.fileno(), troubled_computer.LAYOUT.pack(ahead, 0, 0), 0)
                events += _work_a_shift(home, ahead)
                time.sleep(_SETTLING_SECONDS)
                sizes.append(relay.megabytes)
            _check_heard(relay)
    daily = [max(sizes[at : at + _SHIFTS]) for at in range(0, len(sizes), _SHIFTS)]
    daily = daily[_FILLING_DAYS - 1 :]
    figure = f"{', '.join(f'{size:.1f}' for size in daily)} MB by day, over {events:,} events"
    flat = max(daily) - daily[0] <= _FLAT_MEGABYTES
    return [
        Row(f"Relay memory over {days} days", figure, f"flat: within {_FLAT_MEGABYTES} MB", flat)
    ]


def _work_a_shift(home: Path, ahead: float) -> int:
    events = 0
    for number in range(_SESSIONS_EACH):
        story = _codex if number % 5 == 4 else _claude
        for cue in story(f"project-{number}", time.time() + ahead - 60):
            perform(home, [cue])
            if cue.file:
                os.utime(home / cue.client / cue.file, (time.time() + ahead,) * 2)
            events += 1
    return events


def _claude(project: str, at: float) -> list[Cue]:
    actor = session(project, at)
    for turn in range(3):
        actor.prompt(f"Step {turn} of the plan")
        for agent in (MAIN, actor.spawn("Explore", f"Look into step {turn}")):
            for number in range(10):
                command = f"pytest -k case{number}"
                actor.end_command(actor.start_command(command, agent), command, agent)
            actor.finish("All of them pass.", agent)
    actor.hook("SessionEnd")
    return actor.cues


def _codex(project: str, at: float) -> list[Cue]:
    actor = Codex(project, "gpt-5-codex", at)
    for turn in range(3):
        actor.prompt(f"Step {turn} of the plan")
        for number in range(20):
            actor.run(f"pytest -k case{number}", 0.1, OUTPUT)
        actor.finish("All of them pass.")
    return actor.cues


def _check_heard(relay: Relay) -> None:
    """A relay that took in nothing would be flat too."""
    sessions = relay.get("/v1/state?all")["sessions"]
    if sum(bool(each["tokens"]) for each in sessions) < _SHIFTS * _SESSIONS_EACH:
        raise RuntimeError("The relay does not hold the last day's sessions.")
