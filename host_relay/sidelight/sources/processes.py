"""Whether a client's process is still the one that it was."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from sidelight.fleet.events import Finished
from sidelight.fleet.model import MAIN

SURVEY_SECONDS = 15  # between two looks at who holds which file
UNHELD_SECONDS = 10 * 60  # a process in a container is out of sight, but its file changes
_CLOCK_SLACK_SECONDS = 5.0


class Holder(NamedTuple):
    """A client's process."""

    started: float
    pid: int
    process: psutil.Process

    @property
    def alive(self) -> bool:
        """Not judged by `started`, which moves when the clock is set, as WSL does on waking."""
        try:
            return self.process.is_running() and self.process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error as error:
            return isinstance(error, psutil.AccessDenied)

    def is_newer_than(self, at: float) -> bool:
        return at < self.started - _CLOCK_SLACK_SECONDS

    def outlived(self, session: str, agents: Iterable[str]) -> list[Finished]:
        """Whatever was left running before it started died with an earlier process."""
        at = self.started - _CLOCK_SLACK_SECONDS
        return [Finished(session, at, "exit", agent) for agent in (MAIN, *agents)]


def is_alive(pid: int, started_by: float | None, start_ticks: str | None = None) -> bool:
    """A process that began after `started_by` has merely been given the same pid."""
    try:
        if sys.platform == "linux" and start_ticks and start_ticks.isdigit():
            # Exact, and unmoved by changes of the clock.
            stat = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            return stat[0] != b"Z" and stat[19] == start_ticks.encode()
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        return started_by is None or process.create_time() <= started_by + _CLOCK_SLACK_SECONDS
    except (psutil.AccessDenied, PermissionError):
        return True
    except (psutil.Error, OSError, ValueError, OverflowError):
        return False


def running_as(program: str, pid: int) -> Holder | None:
    """A pid told from a container or another machine is seldom that program here."""
    try:
        process = psutil.Process(pid)
        is_it = program in process.name().lower()
        return Holder(process.create_time(), pid, process) if is_it else None
    except (psutil.Error, ValueError, OverflowError):
        return None


def holders(program: str) -> dict[Path, Holder]:
    """The files that processes of that name have open, each with the oldest such process."""
    found = []
    for pid in psutil.pids():  # not process_iter, which remembers a name from before an exec
        if holder := running_as(program, pid):
            with suppress(psutil.Error, OSError):
                found += [(holder, Path(file.path)) for file in holder.process.open_files()]
    return {path: holder for holder, path in sorted(found, reverse=True)}


def commands_below(pid: int, since: float) -> list[list[str]]:
    """The command lines of its descendants that began after a time."""
    found = []
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                if child.create_time() >= since:
                    found.append(child.cmdline())
    return found
