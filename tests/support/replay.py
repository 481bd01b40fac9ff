"""Playing a capture to a real source and fleet: its files, its hooks, or both in time order."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from sidelight.fleet.reducer import Fleet
from sidelight.sources.records import unix_time

CAPTURES = Path(__file__).parents[1] / "captures"
_FILE_LAG = 0.1  # a line reaches its file this long after its time


class Step(NamedTuple):
    at: float
    data: bytes
    file: Path | None = None  # below the config directory; None for a hook


def json_lines(path):
    lines = path.read_bytes().splitlines() if path.exists() else []
    return [json.loads(line) for line in lines if line.strip()]


def hook_steps(*paths):
    lines = [line for path in paths for line in json_lines(path)]
    return [Step(line["t"], json.dumps(line["payload"]).encode()) for line in lines]


def line_steps(home, path):
    """A line with no time of its own is written with the one before, or else the one after."""
    lines = path.read_bytes().splitlines(keepends=True)
    times = [unix_time(json.loads(line).get("timestamp")) for line in lines]
    at = next(filter(None, times), 0.0)
    steps = []
    for line, time in zip(lines, times, strict=True):
        at = max(at, time or 0)
        steps.append(Step(at + _FILE_LAG, line, path.relative_to(home)))
    return steps


def in_order(*groups):
    return sorted((step for group in groups for step in group), key=lambda step: step.at)


class Player:
    """`states` lists each session's states as they follow one another."""

    def __init__(self, source, config_dir, price=lambda *_: None):
        self.source = source
        self.dir = config_dir
        self.fleet = Fleet(price)
        self.states = {}
        self.now = 0.0

    @property
    def sessions(self):
        return {session.id: session for session in self.fleet.sessions.values()}

    @property
    def session(self):
        (session,) = self.fleet.sessions.values()
        return session

    def play(self, steps):
        for step in steps:
            self.now = max(self.now, step.at)
            if step.file:
                self.append(step.file, step.data)
            else:
                self.hook(step.data)
        return self

    def hook(self, body):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self._take([self.source.hook(body, self.now)])

    def append(self, name, data):
        path = self.write(name, data, "ab")
        self.changed(path)

    def write(self, name, data, mode="wb"):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode) as file:
            file.write(data)
        os.utime(path, (self.now, self.now))
        return path

    def changed(self, path):
        self._take(self.source.changed(path, self.now))

    def scan(self, now=None):
        self.now = now or self.now
        self._take(self.source.scan(self.now, 0))
        return self

    def wait(self, seconds):
        self.now += seconds
        self._take(self.source.poll(self.now))

    def _take(self, batches):
        for events in batches:
            for event in events:
                self.fleet.apply(event)
        assert self.source.diagnostics.faults == 0
        self.fleet.tick(self.now)
        for id, session in self.sessions.items():
            seen = self.states.setdefault(id, [])
            if seen[-1:] != [session.state]:
                seen.append(str(session.state))
