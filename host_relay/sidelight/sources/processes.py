"""Whether a client's process is still the one that it was."""

import sys
from pathlib import Path

import psutil

_CLOCK_SLACK_SECONDS = 5.0


def is_alive(pid: int, started_by: float | None, start_ticks: str | None = None) -> bool:
    """A process that began after `started_by` has merely been given the same pid."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        if sys.platform == "linux" and start_ticks and start_ticks.isdigit():
            # Exact, and unmoved by changes of the clock.
            stat = Path(f"/proc/{pid}/stat").read_bytes()
            return stat.rpartition(b")")[2].split()[19] == start_ticks.encode()
        return started_by is None or process.create_time() <= started_by + _CLOCK_SLACK_SECONDS
    except psutil.AccessDenied:
        return True
    except (psutil.Error, OSError, ValueError, OverflowError):
        return False


def holder_of(path: Path, program: str) -> int | None:
    """The pid of a process of that name which has the file open."""
    for process in psutil.process_iter(["name"]):
        try:
            if program in (process.info["name"] or "") and any(
                Path(file.path) == path for file in process.open_files()
            ):
                return process.pid
        except psutil.Error:
            continue
    return None
