"""A very busy fleet, and a tenth of it: what is lost, how late the glass is, what it costs."""

import json
import multiprocessing
import random
import time
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.rigs.agents import Session, open_sessions, perform
from benchmarks.rigs.processes import Relay
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rigs.stopwatch import Stopwatch, mentions, milliseconds, relay_and_board
from benchmarks.rows import Row
from sidelight_sim.demo.actors import Cue

_AGENTS_EACH = 10
_EVENTS_EACH = 10  # a second


class Outcome(NamedTuple):
    rate: float  # events a second, as really sent
    lost: str
    delays: list[float]
    percent: float  # of a core


def measure(quick: bool = False) -> list[Row]:
    full, tenth = (_run(sessions, 5 if quick else 20) for sessions in (50, 5))
    name, share = "50 sessions, 500 agents, 500 events a second", tenth.percent / full.percent
    return [
        Row(
            name,
            f"{full.lost or 'nothing'} lost, at {full.rate:.0f} events a second",
            "nothing lost",
            not full.lost and full.rate >= 490,
        ),
        Row(
            "The same, event to last pixel",
            milliseconds(full.delays)[1],
            "all under 250 ms",
            max(full.delays) < 0.25,
        ),
        Row(
            "A tenth of that load, CPU",
            f"{tenth.percent:.1f}% of a core; {share:.0%} of the full load's {full.percent:.0f}%",
            "at most a sixth",
            share <= 1 / 6 and not tenth.lost,
        ),
    ]


def _run(session_count: int, seconds: int) -> Outcome:
    with scratch_home() as home:
        sessions = open_sessions(home, session_count)
        agents = [
            (s, s.spawn("Explore", f"Part {n}")) for s in sessions for n in range(_AGENTS_EACH)
        ]
        for session in sessions:
            perform(home, session.take())
        # The sender has its own process, or it would hold up the simulator.
        sender = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        with sender, relay_and_board() as (relay, stopwatch):
            rate = session_count * _EVENTS_EACH
            start, cues, sending = start_load(sender, home, agents, rate, seconds)
            began, before = time.time(), relay.cpu_seconds
            view, dice = stopwatch.board.view, random.Random(1)
            delays: list[float] = []
            probe = next(s for s in sessions if s.cwd.endswith(view[view["rows"][0]][1]))
            while time.time() < start + seconds - 1:
                time.sleep(dice.uniform(0.2, 0.5))
                delays.append(_probe(home, probe, stopwatch, len(delays)))
            took = sending.result() - start
            percent = (relay.cpu_seconds - before) / (time.time() - began) * 100
            hooks = sum(not cue.file for cue in cues) + len(delays) + len(delays[::2])
            return Outcome(len(cues) / took, _lost(home, relay, hooks), delays, percent)


def start_load(
    sender: Executor, home: Path, agents: list[tuple[Session, str]], rate: int, seconds: int
) -> tuple[float, list[Cue], Future[float]]:
    """Returns as the first event goes: that time, all the events, and when the last has gone."""
    start = time.time() + 3
    cues = list(islice(work(agents, start, rate), rate * seconds))
    sending = sender.submit(send, home, cues, start, rate)
    time.sleep(max(0, start - time.time()))
    return start, cues, sending


def work(agents: list[tuple[Session, str]], start: float, rate: int) -> Iterator[Cue]:
    """An agent starts a command or ends one. Half of the events are hooks, half are lines."""
    dice = random.Random(2)
    running: dict[str, str] = {}
    for step in count(0, 2):
        session, agent = dice.choice(agents)
        session.at = start + step / rate
        if call := running.pop(agent, None):
            session.end_command(call, "pytest", agent)
        else:
            running[agent] = session.start_command("pytest", agent)
        yield from session.take()


def send(home: Path, cues: list[Cue], start: float, rate: int) -> float:
    for number, cue in enumerate(cues):
        time.sleep(max(0, start + number / rate - time.time()))
        perform(home, [cue])
    return time.time()


def _probe(home: Path, session: Session, stopwatch: Stopwatch, number: int) -> float:
    """A new command in the top row, told by hook and by transcript in turn."""
    session.at, command = time.time(), f"job{number}x"
    call = session.start_command(command)
    line, hook = session.take()
    seconds = stopwatch.time(
        partial(perform, home, [line if number % 2 else hook]), mentions(command)
    )
    session.end_command(call, command)
    perform(home, session.take() if number % 2 else [line, *session.take()])
    return seconds


def _lost(home: Path, relay: Relay, hooks: int) -> str:
    """Against a plain reading of the transcripts, a second after the last event."""
    time.sleep(1)
    sessions, health = relay.get("/v1/state")["sessions"], relay.get("/v1/health")
    agents = [agent for each in sessions for agent in (each["main"], *each["agents"])]
    records: list[dict[str, Any]] = [
        json.loads(line) for path in home.rglob("*.jsonl") for line in path.read_text().splitlines()
    ]
    calls = [each["message"] for each in records if each["type"] == "assistant"]
    missing = {
        "hooks": hooks - health["sources"]["claude"]["hooks"],
        "agents": len(list(home.rglob("*.jsonl"))) - len(agents),
        "calls": len(calls) - sum(agent["call_count"] for agent in agents),
        "tokens": sum(each["usage"]["output_tokens"] for each in calls)
        - sum(each["tokens"]["output"] for each in sessions),
        "records": health["faults"],
    }
    return ", ".join(f"{number} {what}" for what, number in missing.items() if number)
