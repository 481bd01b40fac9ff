"""Running commands and the relay as a user does, and reading what they cost."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

import psutil

from sidelight.api.client import find_relay

T = TypeVar("T")

SIDELIGHT = [sys.executable, "-m", "sidelight"]
PATIENCE_SECONDS = 120


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # its children included
    output: bytes

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s CPU)"


def run(command: Sequence[str], input: bytes = b"") -> Run:
    began, before = time.perf_counter(), _children_cpu_seconds()
    output = subprocess.run(command, input=input, check=True, stdout=subprocess.PIPE).stdout
    return Run(time.perf_counter() - began, _children_cpu_seconds() - before, output)


def peak_megabytes(command: Sequence[str]) -> float:
    """Of all its processes together, with pages that they share counted once on Linux."""
    peak = 0
    with psutil.Popen(list(command), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                sizes = [p.memory_full_info() for p in (process, *process.children(True))]
                peak = max(peak, sum(getattr(size, "pss", size.rss) for size in sizes))
            time.sleep(0.01)
    return peak / 1e6


class Relay:
    def __init__(self, process: psutil.Popen) -> None:
        self._process = process

    def get(self, path: str) -> Any:
        return until(find_relay).get(path)

    @property
    def cpu_seconds(self) -> float:
        return float(sum(self._process.cpu_times()[:4]))

    @property
    def megabytes(self) -> float:
        """Resident, with shared libraries counted in full."""
        return float(self._process.memory_info().rss / 1e6)


@contextmanager
def relay_process(*arguments: str, program: Sequence[str] = SIDELIGHT) -> Iterator[Relay]:
    """`sidelight run`, once it listens. What it logs is shown only if the benchmark fails."""
    command = [*program, "run", *arguments]
    with (
        tempfile.TemporaryFile("w+") as log,
        psutil.Popen(command, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        try:
            if not process.stdout.readline():
                raise RuntimeError("The relay did not start.")
            yield Relay(process)
        except Exception:
            log.seek(0)
            sys.stderr.write(log.read())
            raise
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def until(condition: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("It did not happen in time.")
        time.sleep(0.02)
    return found


def _children_cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
