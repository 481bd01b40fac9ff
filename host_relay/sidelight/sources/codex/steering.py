"""Stopping Codex through its daemon or its pane, and prompting it with `codex queue`."""

import asyncio
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import psutil

from sidelight.errors import UserError
from sidelight.fleet.model import Session
from sidelight.sources.codex import daemon
from sidelight.sources.places import dir_holding
from sidelight.sources.steering import Lookup, Pane, Routes, Steerer, SteeringContext

_QUEUE_SECONDS = 20
_HELP_SECONDS = 10


class _Process(NamedTuple):
    program: str | None  # its own executable, if that has the `queue` command
    home: Path
    is_daemon: bool
    pane: Pane | None


class CodexSteerer(Steerer):
    def __init__(self, context: SteeringContext) -> None:
        self._context = context
        self._processes = Lookup(self._examine, context.changed)
        self._has_queue: dict[str, bool] = {}  # by program

    def routes(self, session: Session) -> Routes:
        process = self._processes.get(session)
        if process is None:
            return Routes()
        can_stop = process.pane or (process.is_daemon and session.turns)
        return Routes("now" if can_stop else None, prompt=process.program is not None)

    async def stop(self, session: Session) -> None:
        process = self._process_of(session)
        if process.pane:
            await asyncio.to_thread(process.pane.send_escape)
        else:
            await daemon.interrupt(process.home, session.id, session.turns[-1].id)

    async def prompt(self, session: Session, text: str) -> None:
        process = self._process_of(session)
        words = [process.program or "", "queue", f"--thread={session.id}", f"--message={text}"]
        if not await asyncio.to_thread(_succeeds, words, process.home, _QUEUE_SECONDS):
            raise UserError("`codex queue` failed.")

    def _process_of(self, session: Session) -> _Process:
        if process := self._processes.get(session):
            return process
        raise UserError("Its process has ended.")

    def _examine(self, session: Session) -> _Process | None:
        """None for one that no terminal shows, such as `codex exec` or an editor's server."""
        dirs, pid = self._context.dirs, session.pid or 0
        home = dir_holding(session.transcript, dirs) or dirs[0]
        try:
            process, is_daemon = psutil.Process(pid), daemon.is_daemon(pid)
            if not is_daemon and {"exec", "e", "app-server"} & set(process.cmdline()[1:]):
                return None
            program = process.exe()
        except psutil.Error:
            return None
        if program not in self._has_queue:
            # Not `queue --help`, which a version without that command would take for a prompt.
            self._has_queue[program] = _succeeds([program, "help", "queue"], home, _HELP_SECONDS)
        queuer = program if self._has_queue[program] else None
        return _Process(queuer, home, is_daemon, self._context.find_pane(session))


def _succeeds(words: list[str], home: Path, seconds: float) -> bool:
    try:
        done = subprocess.run(
            words,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=home,
            env={**os.environ, "CODEX_HOME": str(home)},
            timeout=seconds,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
