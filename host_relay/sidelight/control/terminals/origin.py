"""Where a client's process runs: its tty, its parents and a few of its environment variables."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from sidelight.errors import UserError
from sidelight.fleet.model import Session
from sidelight.programs import find_program
from sidelight.sources.clients import CLIENTS
from sidelight.sources.processes import is_shared_server, refresh_ttys, terminal_clients, tty_of

# The rest of a client's environment holds API keys, and is never kept.
VARIABLES = (
    "TMUX", "TMUX_PANE", "ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID", "ZELLIJ_SOCKET_DIR",
    "KITTY_WINDOW_ID", "KITTY_LISTEN_ON", "WEZTERM_PANE", "WEZTERM_UNIX_SOCKET",
    "TERM_PROGRAM", "WT_SESSION", "VSCODE_PID", "VSCODE_IPC_HOOK_CLI", "CURSOR_TRACE_ID",
    "__CFBundleIdentifier", "WINDOWID", "DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "SWAYSOCK",
    "XDG_RUNTIME_DIR",
)  # fmt: skip
_USUAL_FOLDERS = ("/opt/homebrew/bin", "/usr/local/bin")  # a login service's PATH lacks them
_COMMAND_SECONDS = 3.0
_CMD_SYNTAX = re.compile(r'[&|<>^%!"\r\n]')


class TerminalError(UserError):
    """Why a terminal could not be reached, as a sentence with no prompt or path in it."""


class Parent(NamedTuple):
    pid: int
    name: str  # in lower case
    tty: str | None
    folder: str  # of its program


class Origin(NamedTuple):
    pid: int
    tty: str | None
    cwd: str | None  # the session's
    variables: dict[str, str]
    parents: list[Parent]  # nearest first

    @classmethod
    def of(cls, pid: int, cwd: str | None) -> "Origin":
        refresh_ttys()
        try:
            process = psutil.Process(pid)
            variables = {k: v for k, v in process.environ().items() if k in VARIABLES and v}
            return cls(pid, tty_of(process), cwd, variables, _parents(process))
        except psutil.AccessDenied as error:
            raise TerminalError("Its process belongs to another user.") from error
        except (psutil.Error, OSError, ValueError) as error:
            raise TerminalError("Its process has ended.") from error

    @property
    def nearest_tty(self) -> str | None:
        """A client's private server has none, but its parent does."""
        return self.tty or next((parent.tty for parent in self.parents if parent.tty), None)

    def id(self, variable: str) -> str:
        """A pane's or window's number, checked because it becomes part of a command."""
        if not re.fullmatch(r"%?[0-9]{1,12}", value := self.variables.get(variable, "")):
            raise TerminalError(f"Its environment has no usable {variable}.")
        return value

    def run(self, name: str, *args: str, text: str = "", seconds: float = _COMMAND_SECONDS) -> str:
        """What a program prints, when run as if from the client's terminal."""
        # On macOS a terminal keeps its command beside its own program.
        beside = [parent.folder for parent in self.parents if parent.name.startswith(name)]
        search = os.pathsep.join([os.environ.get("PATH", os.defpath), *beside, *_USUAL_FOLDERS])
        if not (program := find_program(name, search)):
            raise TerminalError(f"The {name} command is not installed.")
        if program.lower().endswith((".cmd", ".bat")) and any(map(_CMD_SYNTAX.search, args)):
            raise TerminalError(f"Its folder's name cannot be passed safely to {name}.")
        ours = {key: value for key, value in os.environ.items() if key not in VARIABLES}
        try:
            done = subprocess.run(
                [program, *args],
                input=text.encode(errors="replace"),
                capture_output=True,
                env=ours | self.variables,
                cwd=Path.home(),
                timeout=seconds,
                check=False,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except subprocess.TimeoutExpired as error:
            raise TerminalError(f"The {name} command did not answer.") from error
        except (OSError, ValueError) as error:
            raise TerminalError(f"The {name} command could not be started.") from error
        if b"(-1743)" in done.stderr:
            raise TerminalError("Allow it in System Settings, Privacy & Security, Automation.")
        if done.returncode:
            raise TerminalError(f"The {name} command failed with status {done.returncode}.")
        return done.stdout.decode(errors="replace")


def on_shared_server(session: Session) -> bool:
    """A client that has such a server may name no process for the sessions on it."""
    flag = CLIENTS[session.client].server_flag
    return is_shared_server(session.pid, flag) if session.pid else flag is not None


def origin_of(session: Session) -> Origin:
    if session.exited_at:
        raise TerminalError("It has ended.")
    if not on_shared_server(session):
        if session.pid is None:
            raise TerminalError("Its process is not known.")
        return Origin.of(session.pid, session.cwd)
    # The server has the environment of whichever terminal started it, so that says nothing.
    found = terminal_clients(session.client, CLIENTS[session.client].headless)
    matches = [c for c in found if session.id in c.arguments] or [
        c for c in found if c.is_in(session.cwd)
    ]
    if len(matches) == 1:
        return Origin.of(matches[0].pid, session.cwd)
    name = session.client_name
    if matches:
        raise TerminalError(f"{len(matches)} {name} terminals are open in its folder.")
    raise TerminalError(f"No {name} terminal is open in its folder.")


def _parents(process: psutil.Process) -> list[Parent]:
    found = []
    for parent in process.parents():
        with suppress(psutil.Error, OSError):
            folder = ""
            with suppress(psutil.AccessDenied):  # `login` belongs to root
                folder = str(Path(parent.exe()).parent)
            found.append(Parent(parent.pid, parent.name().lower(), tty_of(parent), folder))
    return found
