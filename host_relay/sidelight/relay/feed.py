"""`sidelight feed`: a relay whose one display is another machine's desk."""

import asyncio
import json
import os
import sys
import time
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from importlib.metadata import version
from typing import Any

from msgspec.structs import asdict, replace

from sidelight.acts import Answer
from sidelight.api import published
from sidelight.errors import UserError
from sidelight.relay.app import Options, Relay
from sidelight.remote import messages
from sidelight.remote.changes import Changes
from sidelight.remote.messages import PROTOCOL, SILENCE_SECONDS, FromDesk, Hold, Ping
from sidelight.remote.stdio import Stdio
from sidelight.settings.schema import Settings
from sidelight.settings.store import load_settings

_ATTENDED_SECONDS = 5.0  # after a ping; the desk withdraws its offers a little later
_SLACK_SECONDS = 2  # so that the countdown on the display is the one that counts
_BREATH_SECONDS = 0.05


class Feed(Relay):
    is_feed = True

    def __init__(self, stop: asyncio.Event) -> None:
        self._ping: Ping | None = None
        super().__init__(self._governed(load_settings()), Options(use_own_displays=False))
        self.desk.attended_elsewhere = self._is_attended
        self._stop = stop
        self._problem = ""
        self._heard_at: float | None = None
        self._listening = False
        self._news, self._pinged = asyncio.Event(), asyncio.Event()
        self._errands: set[asyncio.Task[None]] = set()
        self._stdio = Stdio(self._hear, self._end)

    async def serve(self) -> None:
        """Until the desk leaves or falls silent."""
        self._stdio.send(messages.Hello(PROTOCOL, version("sidelight"), time.time()))
        parts = [self._publish(), self._take_hooks(), self._mind_silence()]
        try:
            await self._run_parts(parts, self._stop)
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stdio.flush(), 0.5)
        if self._problem:
            raise UserError(self._problem)

    def _governed(self, settings: Settings) -> Settings:
        ping = self._ping
        return replace(
            settings,
            approvals=bool(ping and ping.approvals),
            approval_wait_seconds=(ping.wait_seconds if ping else 0) + _SLACK_SECONDS,
            privacy=False,
            remotes={},
        )

    def _is_attended(self) -> bool:
        silence = time.monotonic() - (self._heard_at or float("-inf"))
        return silence < _ATTENDED_SECONDS and not self.hub.loading

    async def _publish(self) -> None:
        """A slow desk gets the newest state and never a backlog."""
        changes = Changes()
        with self.hub.watching(self._news.set):
            while True:
                await self._news.wait()
                self._news.clear()
                began = time.monotonic()
                if not self.hub.loading:
                    for news in changes.since_last(self.hub.fleet, self._holds(), self.desk.week):
                        self._stdio.send(news)
                took = time.monotonic() - began
                await self._stdio.flush()
                await asyncio.sleep(max(_BREATH_SECONDS, 4 * took))

    def _holds(self) -> list[Hold]:
        offers = self.desk.approvals.offers()
        return [
            Hold(key, ask.id, offers[ask.id].deadline is not None)
            for key, session in self.hub.fleet.sessions.items()
            for ask in session.requests
            if ask.id in offers
        ]

    async def _take_hooks(self) -> None:
        """Once no relay has them, and never where that would keep a display's relay out."""
        with ExitStack() as lock:
            while not self._listening:
                await self._pinged.wait()
                self._pinged.clear()
                if not (self.hub.settings.displays or published.is_running()):
                    with suppress(UserError):
                        lock.enter_context(published.only_relay())
                        self._listening = True
            async with self._listen():
                self.hub.started = time.time()
                await asyncio.Future()

    async def _mind_silence(self) -> None:
        started = time.monotonic()
        while (left := (self._heard_at or started) + SILENCE_SECONDS - time.monotonic()) > 0:
            await asyncio.sleep(left)
        self._end(f"Heard nothing from a desk for {SILENCE_SECONDS:.0f} seconds.")

    def _end(self, problem: str) -> None:
        if not (problem or self._heard_at or self._stop.is_set()):
            problem = "Its input ended before a desk spoke. `docker exec` needs -i, `ssh` no -n."
        self._problem = self._problem or problem
        self._stop.set()

    def _hear(self, message: FromDesk) -> None:
        if self._stop.is_set():
            return
        self._heard_at = time.monotonic()
        match message:
            case Ping():
                self._follow(message)
                self._beat(message.number)
            case messages.Probe():
                self._beat(0)
            case messages.Verdict():
                taken = self.desk.approvals.answer("(desk)", Answer(**asdict(message)))
                self._stdio.send(messages.Receipt(message.request, taken))
            case messages.UsageWanted():
                self._run_errand(self._send_usage(message))

    def _beat(self, ping: int) -> None:
        hooks = sum(source.diagnostics.hooks for source in self.hub.sources.values())
        self._stdio.send(messages.Beat(ping, time.time(), hooks if self._listening else None))

    def _follow(self, ping: Ping) -> None:
        if not self._ping or self._ping.utc_offset != ping.utc_offset:
            _set_time_zone(ping.utc_offset)
            if self.desk.week:
                self._week.note(set())
        self._ping = ping
        self.hub.settings = self._governed(self.hub.settings)
        self._pinged.set()
        self._news.set()

    def _run_errand(self, errand: Coroutine[Any, Any, None]) -> None:
        self._errands.add(task := asyncio.create_task(errand))
        task.add_done_callback(self._errands.discard)

    async def _send_usage(self, wanted: messages.UsageWanted) -> None:
        """In another process, which gives back the memory that a large history takes."""
        command = [sys.executable, "-P", "-m", "sidelight", "usage", "--json", "--local"]
        command += ["--since", wanted.since.isoformat()] if wanted.since else []
        report = None
        with suppress(OSError, ValueError):
            process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
            report = json.loads((await process.communicate())[0])
        self._stdio.send(messages.Usage(wanted.id, report))


def _set_time_zone(utc_offset: int) -> None:
    """Servers and containers mostly keep UTC, but "today" is the desk's."""
    if sys.platform != "win32" and time.localtime().tm_gmtoff != utc_offset:
        hours, minutes = divmod(abs(utc_offset) // 60, 60)
        os.environ["TZ"] = f"DESK{'-' if utc_offset > 0 else '+'}{hours}:{minutes:02}"
        time.tzset()
