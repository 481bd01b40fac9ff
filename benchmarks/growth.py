"""Ten times the sessions, subagents and transcript, for each client.

The cost is the CPU time to read the files into a fleet, the least of several rounds. The delay is
the longest that a line in another session's transcript takes to reach the relay's JSON, while the
larger load arrives all at once.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.rigs.agents import open_sessions, perform
from benchmarks.rigs.loads import WRITERS, Load
from benchmarks.rigs.processes import relay_process, until
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rows import Row
from sidelight.live.once import read_fleet
from sidelight.settings.schema import Settings

Writer = Callable[[Path, Load], None]

_SIZES = {"sessions": 30, "agents": 100, "calls": 1000}  # the smaller of each pair
_MOST_TIMES = 13  # "about ten"
_MOST_DELAY_SECONDS = 0.25


def measure(quick: bool = False) -> Iterator[Row]:
    for client, write in WRITERS.items():
        for what, size in _SIZES.items():
            few = size // 10 if quick else size
            loads = [Load(**{what: count}) for count in (few, 10 * few)]
            rounds = 1 if quick else 2
            small = _cpu_seconds(write, loads[0], rounds, reads=10)
            large = _cpu_seconds(write, loads[1], rounds, reads=1)
            delay = _longest_delay(write, loads[1], 2 * large + 0.5)
            yield Row(
                f"{client}: {10 * few:,} {what} against {few:,}",
                f"{large / small:.1f}× ({large:.2f} s CPU); delay {delay * 1000:.0f} ms",
                f"at most {_MOST_TIMES}× and {_MOST_DELAY_SECONDS * 1000:.0f} ms",
                large <= _MOST_TIMES * small and delay <= _MOST_DELAY_SECONDS,
            )


def _cpu_seconds(write: Writer, load: Load, rounds: int, reads: int) -> float:
    """For one read. Rounds of both sizes last as long, or a drifting machine favours the short."""
    times = []
    with scratch_home() as home:
        write(home, load)
        for count in [1] + [reads] * rounds:  # the first also imports the sources
            began = time.process_time()
            for _ in range(count):
                sessions = read_fleet(Settings(), time.time(), everything=True).sessions.values()
            times.append((time.process_time() - began) / count)
    calls = sum(agent.call_count for session in sessions for agent in session.agents.values())
    if calls != load.sessions * (load.calls + 3 * load.agents):
        raise RuntimeError(f"{calls} calls were read of {load}.")
    return min(times[1:])


def _longest_delay(write: Writer, load: Load, seconds: float) -> float:
    with scratch_home() as home:
        (other,) = open_sessions(home, 1)
        write(home / "staged", load)
        moves = {
            path: home / path.relative_to(home / "staged")
            for path in (home / "staged").rglob("*")
            if path.is_file()
        }
        for target in moves.values():
            target.parent.mkdir(parents=True, exist_ok=True)
        with relay_process() as relay:

            def is_running(command: str) -> bool:
                call = relay.get(f"/v1/sessions/{other.id}")["main"]["call"]
                return bool(call and call["target"] == command)

            until(lambda: not relay.get("/v1/health")["loading"])
            for path, target in moves.items():
                path.rename(target)
            delays: list[float] = []
            while sum(delays) < seconds:
                other.at, command = time.time(), f"make {len(delays)}"
                call = other.start("Bash", command=command)
                began = time.perf_counter()
                perform(home, other.take(), hooks=False)
                until(partial(is_running, command))
                delays.append(time.perf_counter() - began)
                other.end(call, "")
    return max(delays)
