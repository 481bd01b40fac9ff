"""From starting the relay to a deck with every live session, with a large history and without."""

import json
import os
import shutil
import socket
import time
from pathlib import Path

from benchmarks.rigs.agents import open_sessions
from benchmarks.rigs.history import History
from benchmarks.rigs.processes import PATIENCE_SECONDS, relay_process
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rows import Row
from sidelight.boards.catalogue import find_board
from sidelight.paths import cache_dir
from sidelight_fw import wire
from sidelight_layouts.capacity import capacity
from sidelight_layouts.panel import Panel

_LIVE = 3


def measure(quick: bool = False) -> list[Row]:
    megabytes, rounds = (100, 2) if quick else (1000, 5)
    with scratch_home() as home:
        open_sessions(home / "none", _LIVE)
        open_sessions(home / "large", _LIVE)
        History().write(home / "large" / "claude", megabytes)
        os.sync()
        times = [[_seconds(home / each) for each in ("none", "large")] for _ in range(rounds)]
    none, large = map(min, zip(*times, strict=True))
    figure = f"{large:.2f} s; {large / none:.2f}× the {none:.2f} s with none"
    name = f"First deck with {megabytes:,} MB of history"
    return [Row(name, figure, "at most 1.5×", large <= 1.5 * none)]


def _seconds(home: Path) -> float:
    os.environ["CLAUDE_CONFIG_DIR"] = str(home / "claude")
    shutil.rmtree(cache_dir(), ignore_errors=True)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE_SECONDS)
        began = time.perf_counter()
        with relay_process("--port", f"socket://127.0.0.1:{server.getsockname()[1]}"):
            with server.accept()[0] as link:
                _await_deck(link)
            return time.perf_counter() - began


def _await_deck(link: socket.socket) -> None:
    """Stands in for a board, whose hello once a second would hide the difference."""
    board = find_board("cyd")
    hello = {"protocol": wire.PROTOCOL, "call": 1, "id": "bench", "board": board.id}
    hello["capacity"] = capacity(Panel(board.width, board.height, board.dpi, touch=True))
    lines, channel = wire.LineReader(4096), wire.Channel(1, wire.BOARD)
    view: dict[str, object] = {}
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    link.settimeout(0.01)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while json.dumps(view).count("Running") < _LIVE:  # which only their transcripts tell
        if time.monotonic() > deadline:
            raise TimeoutError(f"No deck came: {view}")
        try:
            data = link.recv(4096)
        except TimeoutError:
            link.sendall(b"" if channel.lines_heard else wire.hello_line(hello))
            continue
        for line in lines.feed(data):
            match channel.receive(line):
                case "view", whole:
                    view = whole
                case "set", patch:
                    view = wire.patched(view, patch)
        link.sendall(channel.take_output())
