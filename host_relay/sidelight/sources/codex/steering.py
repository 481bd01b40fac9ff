"""Stopping and prompting Codex: through its daemon, or else by `codex queue` and keys."""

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
        can_prompt = bool(process.is_daemon or process.pane or _can_queue(process, session))
        return Routes("now" if can_stop else None, can_prompt)

    async def stop(self, session: Session) -> None:
        process = self._process_of(session)
        if process.pane:
            await asyncio.to_thread(process.pane.send_escape)
        else:
            await daemon.interrupt(process.home, session.id, session.turns[-1].id)

    async def prompt(self, session: Session, text: str) -> None:
        process = self._process_of(session)
        if process.is_daemon:
            await daemon.start_turn(process.home, session.id, text)
        elif process.program and _can_queue(process, session):
            words = [process.program, "queue", f"--thread={session.id}", f"--message={text}"]
            if not await asyncio.to_thread(_succeeds, words, process.home, _QUEUE_SECONDS):
                raise UserError("`codex queue` failed.")
        elif process.pane:
            await asyncio.to_thread(process.pane.paste_prompt, text)
        else:
            raise UserError("Its queue is paused.")

    def _process_of(self, session: Session) -> _Process:
        if process := self._processes.get(session):
            return process
        raise UserError("Its process has ended.")

    def _examine(self, session: Session) -> _Process | None:
        """None for one that no terminal shows, such as `codex exec` or an editor's server."""
        dirs, pid = self._context.dirs, session.pid or 0
        home = dir_holding(session.transcript, dirs) or dirs[0]
        try:
            if daemon.is_daemon(pid):
                return _Process(None, home, True, None)
            process = psutil.Process(pid)
            if {"exec", "e", "app-server"} & set(process.cmdline()[1:]):
                return None
            program = process.exe()
        except psutil.Error:
            return None
        if program not in self._has_queue:
            # Not `queue --help`, which a version without that command would take for a prompt.
            self._has_queue[program] = _succeeds([program, "help", "queue"], home, _HELP_SECONDS)
        queuer = program if self._has_queue[program] else None
        return _Process(queuer, home, False, self._context.find_pane(session))


def _can_queue(process: _Process, session: Session) -> bool:
    """After a turn that was cut short, Codex holds its queue back until the user next types."""
    ending = session.turns[-1].ending if session.turns else None
    return process.program is not None and ending in (None, "stop")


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
