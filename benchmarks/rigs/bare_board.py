"""The compiled firmware on desktop MicroPython with no chip models, which would slow it down."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sidelight.boards.bundle import slot_files
from sidelight.boards.catalogue import find_board
from sidelight.boards.compiler import bytecode
from sidelight.frontends.board.screens.page import Context, View
from sidelight_fw import wire
from sidelight_layouts.capacity import capacity
from sidelight_layouts.panel import Panel
from sidelight_sim.interpreter import HEAP_KB
from sidelight_sim.scenes import scene_context
from tests.support.micropython import find_or_install

BOARD = find_board("cyd")
_SCRIPTS = Path(__file__).parents[1] / "board"


def context_of(scene: str) -> Context:
    panel = Panel(BOARD.width, BOARD.height, BOARD.dpi, touch=True)
    return replace(scene_context(scene, capacity(panel), answering=True), frozen=False)


@contextmanager
def installed() -> Iterator[Path]:
    """A folder with the board's files and the modules of benchmarks/board.

    Its job.json lists the folders and the files that are the board's.
    """
    files = slot_files(BOARD, compiled=True)
    folders = sorted({name.rpartition("/")[0] for name in files} - {""})
    files["job.json"] = json.dumps([folders, list(files)]).encode()
    for path in _SCRIPTS.glob("*.py"):
        files[f"{path.stem}.mpy"] = bytecode(path.stem, path.read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        yield Path(folder)


@contextmanager
def running(
    folder: Path, script: str, function: str = "main", heap_kb: int = HEAP_KB
) -> Iterator[subprocess.Popen[bytes]]:
    """Call a function of one of those modules. Its standard error goes to `folder`/errors."""
    start = f"import {script}; {script}.{function}()"
    with (
        (folder / "errors").open("wb") as errors,
        subprocess.Popen(
            [find_or_install(), "-X", f"heapsize={heap_kb}k", "-c", start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            bufsize=0,
            cwd=folder,
            env=os.environ | {"MICROPYPATH": "."},
        ) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


class Relay:
    """The relay's end of a running board's console. Each call waits for the board."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self._to, self._from = process.stdin, process.stdout
        self._reader = wire.LineReader(wire.MESSAGE_BYTES)
        hello = None
        while not hello:
            hello = next(filter(None, map(wire.read_hello, self._lines())), None)
        self._channel = wire.Channel(hello["call"], wire.RELAY)
        self._latest: dict[str, Any] = {}  # payloads by kind

    def send(self, kind: str, payload: object) -> None:
        self._channel.send(kind, payload)
        while self._channel.backlog:
            self._exchange()

    def show(self, view: View) -> None:
        self.send("view", view)
        while self._latest.get("shown") != [view["at"]]:
            self._exchange()

    def health(self) -> Any:
        self._latest.pop("health", None)
        self.send("health", [])
        while "health" not in self._latest:
            self._exchange()
        return self._latest["health"]

    def _exchange(self) -> None:
        self._to.write(self._channel.take_output())
        for line in self._lines():
            if not line.startswith(b"#"):
                raise RuntimeError((line + b"\n" + self._from.read(4096)).decode())
            if not self._channel.lines_heard and wire.read_hello(line):
                continue
            if wire.read_hello(line):
                raise RuntimeError("The firmware hung up.")
            if message := self._channel.receive(line):
                self._latest[message[0]] = message[1]

    def _lines(self) -> list[bytes]:
        if not (data := self._from.read(4096)):
            raise RuntimeError("The firmware stopped.")
        return self._reader.feed(data)
