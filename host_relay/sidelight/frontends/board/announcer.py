"""Notices on the displays: a toast and a tone."""

import asyncio
import json
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from sidelight.content.notices import toast
from sidelight.fleet.model import State
from sidelight.fleet.notices import Notice
from sidelight.frontends.board.manager import DisplayManager, shows
from sidelight.programs import python_command

Notes = Sequence[tuple[int, int]]  # hertz, or 0 for a rest, and milliseconds

BETWEEN_TONES_SECONDS = 3.0
_ERROR: Notes = ((330, 180), (0, 40), (247, 320))
# The first that applies wins.
TONES: dict[State, Notes] = {
    State.FAILED: _ERROR,
    State.REFUSED: _ERROR,
    State.NEEDS_YOU: ((1175, 90), (0, 60), (1175, 90)),
    State.DONE: ((784, 90), (1047, 160)),
}


class Speaker:
    """The computer's own, played by another process so that no audio driver can stall us."""

    def __init__(self) -> None:
        self._player: subprocess.Popen[bytes] | None = None

    def play(self, notes: Notes) -> None:
        """Starting a process is too slow for the loop."""
        threading.Thread(target=self._play, args=(notes,), name="speaker", daemon=True).start()

    def _play(self, notes: Notes) -> None:
        self.stop()
        command = python_command("sidelight.frontends.board.chime", json.dumps(notes))
        quiet = subprocess.DEVNULL
        with suppress(OSError):
            self._player = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)

    def stop(self) -> None:
        if self._player:
            self._player.kill()
            self._player.wait()


class Announcer:
    def __init__(self, manager: DisplayManager, play_here: Callable[[Notes], None]) -> None:
        self._manager = manager
        self._play_here = play_here
        self._unheard: list[Notice] = []
        self._news = asyncio.Event()
        self._tone_at = float("-inf")

    def hear(self, notices: list[Notice]) -> None:
        for display in self._manager.displays:
            if own := [n for n in notices if not n.session or shows(display, n.session)]:
                told = toast(self._manager.context(display), own)
                display.notify(told.state, told.text)
        if self._manager.settings.notices.sound:
            self._unheard += notices
            self._news.set()

    async def run(self) -> None:
        while await self._news.wait():
            await asyncio.sleep(self._tone_at + BETWEEN_TONES_SECONDS - time.monotonic())
            self._news.clear()
            self.sound_if_due(time.monotonic())

    def sound_if_due(self, monotonic: float) -> None:
        if monotonic - self._tone_at < BETWEEN_TONES_SECONDS:
            self._news.set()
        else:
            self._sound(self._unheard, monotonic)
            self._unheard = []

    def _sound(self, notices: list[Notice], monotonic: float) -> None:
        """Once, however many displays there are. With none on the desk, nobody is there."""
        current = [n for n in notices if n.agent or not n.session or n.session.state == n.state]
        audience = [
            (display, notice.state)
            for display in self._manager.displays
            for notice in current
            if not notice.session or shows(display, notice.session)
        ]
        if not audience:
            return
        self._tone_at = monotonic
        notes = TONES[min((state for _, state in audience), key=list(TONES).index)]
        if buzzer := next((display for display, _ in audience if display.hello.buzzer), None):
            buzzer.post("tone", notes)
        else:
            self._play_here(notes)
