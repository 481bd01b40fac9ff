"""What the relay costs while nothing happens, with a long history and a display."""

import time

from benchmarks.rigs.agents import open_sessions
from benchmarks.rigs.history import History
from benchmarks.rigs.processes import relay_process
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rows import Row
from tests.support.simulated import simulated

_TRANSCRIPTS = 5000


def measure(quick: bool = False) -> list[Row]:
    seconds = 15 if quick else 120  # the longest of the relay's cycles: its sweep of every file
    with scratch_home() as home:
        history = History()
        for _ in range(_TRANSCRIPTS):
            history.write_session(home / "claude", mean_responses=2)
        open_sessions(home, 5)
        with simulated("cyd") as board, relay_process("--port", board.port) as relay:
            relay.get("/v1/state")  # answers once the files are read
            board.wait_for_view()
            time.sleep(5)
            before = relay.cpu_seconds
            time.sleep(seconds)
            percent, megabytes = (relay.cpu_seconds - before) / seconds * 100, relay.megabytes
    name = f"Relay idle with {_TRANSCRIPTS:,} transcripts and a display"
    return [
        Row(f"{name}, CPU", f"{percent:.2f}% of a core", "under 0.5%", percent < 0.5),
        Row(f"{name}, memory", f"{megabytes:.0f} MB", "under 70 MB", megabytes < 70),
    ]
