"""Reaching a WSL distribution from Windows, without ever starting one."""

import os
import subprocess

from sidelight.errors import UserError
from sidelight.programs import find_program

# Otherwise a relay with no console, such as the service, opens one for each command.
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)

# Where uv and pipx install. No quotes, which would have to survive Windows' command line.
_FEED = "PATH=$PATH:$HOME/.local/bin; exec sidelight feed"
_PATIENCE_SECONDS = 10


def feed_command(distribution: str) -> list[str]:
    return ["wsl.exe", "--distribution", distribution, "--exec", "sh", "-lc", _FEED]


def distributions() -> list[str]:
    """Those that people work in."""
    helpers = ("docker-desktop", "rancher-desktop", "podman-machine")
    return [name for name in _listed() if not name.startswith(helpers)]


def is_running(distribution: str) -> bool:
    return distribution.casefold() in map(str.casefold, _listed("--running"))


def _listed(*options: str) -> list[str]:
    # Without this variable, every version writes UTF-16.
    environment = {name: value for name, value in os.environ.items() if name != "WSL_UTF8"}
    if (program := find_program("wsl.exe")) is None:
        raise UserError("Cannot run wsl.exe: there is no such program.")
    try:
        result = subprocess.run(
            [program, "--list", *options, "--quiet"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=_PATIENCE_SECONDS,
            creationflags=NO_WINDOW,
        )
    except OSError as error:
        raise UserError(f"Cannot run wsl.exe: {error.strerror}.") from error
    except subprocess.TimeoutExpired as error:
        raise UserError("wsl.exe does not answer.") from error
    # With nothing to list, some versions fail and print advice.
    return [] if result.returncode else result.stdout.decode("utf-16-le", "replace").split()
