"""Whether a client's process is still the one that it was."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from sidelight.fleet.events import Finished
from sidelight.fleet.model import MAIN
from sidelight.sources.timeouts import Timeout

SURVEY_SECONDS = 15  # between two looks at who holds which file
UNHELD_SECONDS = 10 * 60  # a process in a container is out of sight, but its file changes
_CLOCK_SLACK_SECONDS = 5.0
_ERRORS = (psutil.Error, OSError, ValueError, OverflowError)

# Listing a process's files can hang: on Windows, and where one of them is on a dead mount.
_SURVEYS = Timeout(5.0, most_stuck=4)
_last_survey: dict[str, dict[Path, "Holder"]] = {}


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
        except (psutil.Error, OSError) as error:
            return not isinstance(error, psutil.NoSuchProcess)

    def is_newer_than(self, at: float) -> bool:
        return at < self.started - _CLOCK_SLACK_SECONDS

    def outlived(self, session: str, agents: Iterable[str]) -> list[Finished]:
        """Whatever was left running before it started died with an earlier process."""
        at = self.started - _CLOCK_SLACK_SECONDS
        return [Finished(session, at, "exit", agent) for agent in (MAIN, *agents)]


class TerminalClient(NamedTuple):
    """A process that shows a client in a terminal."""

    pid: int
    arguments: list[str]
    folders: set[str]  # where it was started, and each that an argument could name

    def is_in(self, folder: str | None) -> bool:
        return folder is not None and _comparable(folder) in self.folders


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
    except _ERRORS:
        return False


def running_as(program: str, pid: int) -> Holder | None:
    """A pid told from a container or another machine is seldom that program here."""
    try:
        process = psutil.Process(pid)
        is_it = program in process.name().lower()
        return Holder(process.create_time(), pid, process) if is_it else None
    except _ERRORS:
        return None


def holders(program: str) -> dict[Path, Holder]:
    """The files that processes of that name have open, each with the oldest such process."""
    try:
        _last_survey[program] = _SURVEYS.call(lambda: _survey(program))
    except OSError:  # or a timeout
        known = _last_survey.get(program, {})
        return {path: holder for path, holder in known.items() if holder.alive}
    return _last_survey[program]


def is_shared_server(pid: int, flag: str | None) -> bool:
    """Whether it runs the sessions of many terminals, as `flag` among its arguments shows."""
    with suppress(*_ERRORS):
        return flag is not None and flag in psutil.Process(pid).cmdline()
    return False


def terminal_clients(program: str, headless: tuple[str, ...] = ()) -> list[TerminalClient]:
    """Those of that name, but for the subcommands in `headless`."""
    refresh_ttys()
    found, parents = [], set()
    for holder in _all_running_as(program):
        with suppress(*_ERRORS):
            process = holder.process
            arguments = process.cmdline()[1:]
            has_tty = sys.platform == "win32" or tty_of(process)
            is_helper = process.name().startswith((f"{program}-code", f"{program}-linux"))
            if has_tty and not is_helper and not set(arguments[:1]) & set(headless):
                cwd, named = process.cwd(), [word.rpartition("=")[2] for word in arguments]
                folders = {_comparable(Path(cwd, name)) for name in (".", *named)}
                found.append(TerminalClient(holder.pid, arguments, folders))
                parents.add(process.ppid())
    return [client for client in found if client.pid not in parents]  # not their launchers


def tty_of(process: psutil.Process) -> str | None:
    """Call `refresh_ttys` first."""
    return process.terminal() if hasattr(process, "terminal") else None


def refresh_ttys() -> None:
    """psutil lists the ttys only once, and would never know a terminal opened later."""
    with suppress(KeyError, AttributeError):
        sys.modules["psutil._psposix"].get_terminal_map.cache_clear()


def _comparable(folder: Path | str) -> str:
    return os.path.normcase(os.path.normpath(folder))


def _all_running_as(program: str) -> list[Holder]:
    # Not process_iter, which remembers a name from before an exec.
    return [holder for pid in psutil.pids() if (holder := running_as(program, pid))]


def _survey(program: str) -> dict[Path, Holder]:
    found: dict[Path, Holder] = {}
    for holder in sorted(_all_running_as(program), reverse=True):
        with suppress(*_ERRORS):
            found |= {Path(file.path): holder for file in holder.process.open_files()}
    return found


def commands_below(pid: int, since: float) -> list[list[str]]:
    """The command lines of its descendants that began after a time."""
    found = []
    with suppress(*_ERRORS):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(*_ERRORS):
                if child.create_time() >= since:
                    found.append(child.cmdline())
    return found
