"""Starting the programs that the service needs."""

import subprocess
from pathlib import Path

from sidelight.errors import UserError
from sidelight.programs import find_program


def start_detached(command: list[str]) -> None:
    nothing = subprocess.DEVNULL
    subprocess.Popen(
        command,
        stdin=nothing,
        stdout=nothing,
        stderr=nothing,
        cwd=Path.home(),
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def run_tool(name: str, *arguments: str) -> None:
    program, line = find_program(name), " ".join((name, *arguments))
    if not program:
        raise UserError(f"This system has no {name}. Have its own start-up run `sidelight run`.")
    try:
        done = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=30,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UserError(f"`{line}` failed: {error}") from error
    if done.returncode:
        raise UserError(f"`{line}` failed: {(done.stderr or done.stdout).strip()}")
