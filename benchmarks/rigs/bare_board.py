"""The compiled firmware on desktop MicroPython with no chip models, which would slow it down."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from sidelight.boards.bundle import compiled_for, slot_files
from sidelight.boards.catalogue import find_board
from sidelight.frontends.board.screens.page import Context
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
def running(
    script: str, job: object = None, heap_kb: int = HEAP_KB
) -> Iterator[subprocess.Popen[bytes]]:
    """Call `main` in a module of benchmarks/board, which finds `job` in job.json."""
    scripts = {path.name: path.read_bytes() for path in _SCRIPTS.glob("*.py")}
    files = compiled_for(BOARD, slot_files(BOARD, compiled=False) | scripts)
    start = f"import {script}; {script}.main()"
    with tempfile.TemporaryDirectory() as folder:
        for name, content in (files | {"job.json": json.dumps(job).encode()}).items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        with subprocess.Popen(
            [find_or_install(), "-X", f"heapsize={heap_kb}k", "-c", start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            cwd=folder,
            env=os.environ | {"MICROPYPATH": "."},
        ) as process:
            try:
                yield process
            finally:
                process.kill()
