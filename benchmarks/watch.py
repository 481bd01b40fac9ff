"""`sidelight watch` on a pseudo-terminal: how soon it writes a hook's news, and a key's result."""

import multiprocessing
import random
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.load import start_load
from benchmarks.rigs.agents import Session, open_sessions, perform
from benchmarks.rigs.processes import relay_process
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rigs.stopwatch import milliseconds
from benchmarks.rigs.terminal import Terminal, in_terminal
from benchmarks.rows import Row

_TARGET = 100  # milliseconds
_SESSIONS, _AGENTS_EACH, _RATE = 50, 10, 500  # events a second
_PAUSE = (0.1, 0.2)  # seconds, to be out of step with beats and ticks


def measure(quick: bool = False) -> list[Row]:
    return [_quiet(10 if quick else 60), *_busy(5 if quick else 20)]


def _quiet(rounds: int) -> Row:
    dice, times = random.Random(1), []
    with scratch_home() as home:
        sessions = open_sessions(home, 4)
        with relay_process(), in_terminal("watch") as terminal:
            terminal.time(lambda: None, "live-3")
            for number in range(rounds):
                time.sleep(dice.uniform(*_PAUSE))
                times.append(_hook(home, dice.choice(sessions), terminal, number))
    return _row("Hook to `watch`", times)


def _busy(seconds: int) -> list[Row]:
    with scratch_home() as home:
        sessions = open_sessions(home, _SESSIONS)
        opened = sessions[-1]
        parts = {s: [f"Part {n} of {s.id[:8]}" for n in range(_AGENTS_EACH)] for s in sessions}
        agents = [(s, s.spawn("Explore", part)) for s in sessions for part in parts[s]]
        for session in sessions:
            perform(home, session.take())
        sender = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        with sender, relay_process(), in_terminal("watch", opened.id) as terminal:
            terminal.time(lambda: None, parts[opened][-1])
            dice = random.Random(1)
            start, cues, sending = start_load(sender, home, agents, _RATE, seconds)
            began, before = time.time(), terminal.cpu_seconds
            hooks: list[float] = []
            keys: list[float] = []
            while len(keys) < 2 or not sending.done():
                time.sleep(dice.uniform(*_PAUSE))
                hooks.append(_hook(home, opened, terminal, len(hooks)))
                time.sleep(dice.uniform(*_PAUSE))
                # Only the heading of an agent's steps has its name just before a rule.
                key, name = ("j", "#1 ─") if len(keys) % 2 == 0 else ("k", "live-49 ─")
                keys.append(terminal.time(partial(terminal.press, key), name))
            rate = len(cues) / (sending.result() - start)
            percent = (terminal.cpu_seconds - before) / (time.time() - began) * 100
    return [
        _row(f"The same with 50 sessions, 500 agents and {rate:.0f} events a second", hooks),
        _row("At that load, a key to the next agent's steps", keys),
        Row("At that load, the CPU of `watch`", f"{percent:.0f}% of a core"),
    ]


def _hook(home: Path, session: Session, terminal: Terminal, number: int) -> float:
    session.at, command = time.time(), f"job{number}x"
    call = session.start_command(command)
    line, hook = session.take()
    seconds = terminal.time(partial(perform, home, [hook]), command)
    session.end_command(call, command)
    perform(home, [line, *session.take()])
    return seconds


def _row(name: str, times: Sequence[float]) -> Row:
    most, figure = milliseconds(list(times))
    return Row(name, figure, f"95% within {_TARGET} ms", most <= _TARGET)
