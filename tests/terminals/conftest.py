"""Stand-ins for a client's process and for the commands of terminals that CI does not have."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from sidelight.control.terminals import origin
from tests.support.relay import until

collect_ignore_glob = ["*"] if sys.platform == "win32" else []

# Its starter exits, so that the terminal running the tests is not among its parents.
_DETACH = """
import fcntl, os, sys, termios
if pid := os.fork():
    sys.exit(print(pid))
os.setsid()
ours, theirs = os.openpty()
os.set_inheritable(ours, True)
if sys.argv[1] == "tty":
    fcntl.ioctl(theirs, termios.TIOCSCTTY, 0)
for stream in range(3):
    os.dup2(theirs, stream)
os.execvp(sys.argv[2], sys.argv[2:])
"""


@pytest.fixture
def start(tmp_path):
    """Starts a process with only the given variables, and returns its pid."""
    started = []

    def start(*command, tty=True, cwd=tmp_path, **variables):
        command = [str(word) for word in command or ("sleep", "600")]
        env = {"PATH": os.defpath, "HOME": str(tmp_path), "LANG": "C.UTF-8", **variables}
        launch = [sys.executable, "-ISc", _DETACH, "tty" if tty else "", *command]
        process = psutil.Process(int(subprocess.check_output(launch, env=env, cwd=cwd)))
        started.append(process)
        until(lambda: _DETACH not in (process.cmdline() or [_DETACH]))
        return process.pid

    yield start
    for process in started:
        with suppress(psutil.Error):
            for member in (*process.children(recursive=True), process):
                with suppress(psutil.Error):
                    member.kill()


class Commands:
    """The only programs on the PATH. Each notes its arguments and input."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def add(self, name, script=""):
        log = self.folder / "log"
        note = f'PATH={os.defpath}\necho "{name} $*" >> {log}\ncat >> {self.folder / "input"}'
        (self.folder / name).write_text(f"#!/bin/sh\n{note}\n{script}\n")
        (self.folder / name).chmod(0o755)

    def named(self, name):
        """A shell under another name, to play a terminal or a client."""
        (self.folder / "named").mkdir(exist_ok=True)
        with suppress(FileExistsError):
            (self.folder / "named" / name).symlink_to(shutil.which("sh", path=os.defpath))
        return self.folder / "named" / name

    @property
    def ran(self):
        log = self.folder / "log"
        return log.read_text().splitlines() if log.exists() else []

    @property
    def input(self):
        return (self.folder / "input").read_bytes().decode()


@pytest.fixture
def commands(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(origin, "_USUAL_FOLDERS", ())
    return Commands(tmp_path / "bin")


class Tmux:
    def __init__(self, socket):
        self.command = ["tmux", "-u", "-f", os.devnull, "-S", str(socket)]
        self._env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "SHELL": "/bin/sh"}

    def __call__(self, *args):
        return subprocess.check_output([*self.command, *args], env=self._env, text=True).strip()

    def pane(self, how, *args, command="sleep 600"):
        """A new session, window or split: its pane's id and process."""
        made = self(how, "-d", "-P", "-F", "#{pane_id} #{pane_pid}", *args, f"exec {command}")
        pane, pid = made.split()
        until(lambda: "TMUX_PANE" in psutil.Process(int(pid)).environ())
        return pane, int(pid)

    def shown(self):
        return self("list-clients", "-F", "#{pane_id}")


@pytest.fixture
def tmux(tmp_path_factory):
    server = Tmux(tmp_path_factory.mktemp("t") / "s")  # a socket's path must be short
    yield server
    server("kill-server")
