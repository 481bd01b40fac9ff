"""Telling the user of notices: a toast, a tone and the LED."""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime

from sidelight.content.notices import toast
from sidelight.fleet.model import State
from sidelight.fleet.notices import Notice, Noticer
from sidelight.frontends.board.manager import Desk, shows
from sidelight.live.store import FleetStore

Notes = Sequence[tuple[int, int]]  # hertz, or 0 for a rest, and milliseconds

BETWEEN_TONES_SECONDS = 3.0
_GATHER_SECONDS = 0.3  # notices this close together are one
_IDLE_SECONDS = 30.0  # quiet hours begin without any event
_ERROR: Notes = ((330, 180), (0, 40), (247, 320))
# The first that applies wins.
TONES: dict[State, Notes] = {
    State.FAILED: _ERROR,
    State.REFUSED: _ERROR,
    State.NEEDS_YOU: ((1175, 90), (0, 60), (1175, 90)),
    State.DONE: ((784, 90), (1047, 160)),
}


def is_quiet(hours: str | None, moment: datetime) -> bool:
    if not hours:
        return False
    start, end = (tuple(map(int, part.split(":"))) for part in hours.split("-"))
    now = moment.hour, moment.minute
    return start <= now < end if start <= end else not end <= now < start


class Speaker:
    """The computer's own, played by another process so that no audio driver can stall us."""

    def __init__(self) -> None:
        self._player: subprocess.Popen[bytes] | None = None

    def play(self, notes: Notes) -> None:
        self.stop()
        command = [sys.executable, "-m", "sidelight.frontends.board.chime", json.dumps(notes)]
        quiet = subprocess.DEVNULL
        with suppress(OSError):
            self._player = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)

    def stop(self) -> None:
        if self._player:
            self._player.kill()
            self._player.wait()


class Announcer:
    def __init__(self, hub: FleetStore, desk: Desk, play_here: Callable[[Notes], None]) -> None:
        self._hub = hub
        self._desk = desk
        self._play_here = play_here
        self._noticer = Noticer(time.time())
        self._unheard: list[Notice] = []
        self._tone_at = float("-inf")

    async def run(self) -> None:
        news = asyncio.Event()
        with self._hub.watching(news.set):
            while True:
                news.clear()
                self.step(time.time(), time.monotonic())
                await asyncio.sleep(_GATHER_SECONDS)
                if not (self._noticer.unsettled or self._unheard):
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_IDLE_SECONDS):
                            await news.wait()

    def step(self, now: float, monotonic: float) -> None:
        fleet, settings = self._hub.fleet, self._hub.settings.notices
        silenced = is_quiet(settings.quiet_hours, datetime.fromtimestamp(now))
        self._desk.led = settings.mode != "off" and not silenced
        found = self._noticer.look(fleet.sessions, fleet.limits, now)
        notices = [each for each in found if each.is_wanted(settings.mode) and not silenced]
        for display in self._desk.displays:
            if own := [n for n in notices if not n.session or shows(display, n.session)]:
                told = toast(self._desk.context(display), own)
                display.notify(told.state, told.text)
        self._unheard += notices if settings.sound else ()
        if self._unheard and monotonic - self._tone_at >= BETWEEN_TONES_SECONDS:
            self._sound(self._unheard, monotonic)
            self._unheard = []

    def _sound(self, notices: list[Notice], monotonic: float) -> None:
        """Once, however many displays there are. With none on the desk, nobody is there."""
        current = [n for n in notices if n.agent or not n.session or n.session.state == n.state]
        audience = [
            (display, notice.state)
            for display in self._desk.displays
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
