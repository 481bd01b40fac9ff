"""`sidelight feed`: this machine's fleet for another's desk, and that desk's acts in return."""

import asyncio
import json
import os
import sys
import time
from contextlib import suppress
from importlib.metadata import version

from msgspec.structs import replace

from sidelight.acts import Answer, Controls, Prompt, Receipt, SessionAction, Stop
from sidelight.concurrency import BackgroundTasks
from sidelight.control import audit
from sidelight.control.actions import Actions
from sidelight.control.checks import Refused
from sidelight.control.held import HeldRequests
from sidelight.control.steering import Sender, Steering
from sidelight.errors import UserError
from sidelight.fleet.model import Session
from sidelight.fleet.requests import fingerprint
from sidelight.live.store import FleetStore
from sidelight.live.watcher import Watcher
from sidelight.live.week import WeekReader
from sidelight.programs import python_command
from sidelight.remote import messages, records, tasks
from sidelight.remote.changes import Changes
from sidelight.remote.messages import PROTOCOL, SILENCE_SECONDS, FromDesk, HeldRequest, Ping
from sidelight.remote.stdio import Stdio
from sidelight.settings.schema import Settings

_ATTENDED_SECONDS = 5.0  # after a ping; the desk withdraws its offers a little later
_SLACK_SECONDS = 2  # so that the desk's countdown is the one that counts
_THROTTLE_SECONDS = 0.05
_DESK = "(desk)"  # in the audit log


class Feed:
    """The desk's gate has passed each act. It is checked against this fleet once more."""

    def __init__(
        self,
        store: FleetStore,
        watcher: Watcher,
        week: WeekReader,
        held_requests: HeldRequests,
        steering: Steering,
        actions: Actions,
        stop: asyncio.Event,
    ) -> None:
        self.takes_hooks = False
        self._store = store
        self._watcher = watcher
        self._week = week
        self._held_requests = held_requests
        self._steering = steering
        self._actions = actions
        self._stop = stop
        self._ping: Ping | None = None
        self._problem = ""
        self._heard_at: float | None = None
        self._pinged = asyncio.Event()
        self._tasks = BackgroundTasks()
        self._stdio = Stdio(self._hear, self._end)
        store.override_settings(self._with_desks_settings)

    async def serve(self) -> None:
        """Until the desk leaves or falls silent. After a fault, the desk starts a new feed."""
        self._stdio.send(messages.Hello(PROTOCOL, version("sidelight"), time.time(), True))
        failures = self._store.failures.listening(lambda t: self._stdio.send(messages.Failure(t)))
        try:
            with self._held_requests.viewed_by(self), failures:
                async with asyncio.TaskGroup() as group:
                    parts = [group.create_task(p) for p in (self._publish(), self._end_if_silent())]
                    await self._stop.wait()
                    for task in (*parts, *self._tasks):
                        task.cancel()
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stdio.flush(), 0.5)
        if self._problem:
            raise UserError(self._problem)

    async def next_ping(self) -> None:
        await self._pinged.wait()
        self._pinged.clear()

    def attends(self, session: Session) -> bool:
        silence = time.monotonic() - (self._heard_at or float("-inf"))
        return silence < _ATTENDED_SECONDS and not self._store.loading

    def has_in_front(self, subject: str) -> bool:
        """The desk judges that, and says when to stop waiting."""
        return True

    def _with_desks_settings(self, settings: Settings) -> Settings:
        ping = self._ping
        return replace(
            settings,
            approvals=bool(ping and ping.approvals),
            approval_wait_seconds=(ping.wait_seconds if ping else 0) + _SLACK_SECONDS,
            away=False,
            privacy=False,
            remotes={},
        )

    async def _publish(self) -> None:
        """A slow desk gets the newest state and never a backlog."""
        store, changes, news = self._store, Changes(), asyncio.Event()
        with store.watching(news.set):
            while await news.wait():
                news.clear()
                began = time.monotonic()
                if not store.loading:
                    warnings = [*store.warnings, *store.fleet.warnings]
                    for message in changes.since_last(
                        store.fleet, self._held(), store.own_week, self._controls(), warnings
                    ):
                        self._stdio.send(message)
                took = time.monotonic() - began
                await self._stdio.flush()
                await asyncio.sleep(max(_THROTTLE_SECONDS, 4 * took))

    def _held(self) -> list[HeldRequest]:
        return [
            HeldRequest(
                session.key, id, offer.deadline is not None, records.to_record(offer.extras)
            )
            for session, id, offer in self._held_requests.offers()
        ]

    def _controls(self) -> dict[str, Controls]:
        found = ((key, self._steering.controls(s)) for key, s in self._store.fleet.sessions.items())
        return {key: controls for key, controls in found if controls}

    async def _end_if_silent(self) -> None:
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
                self._stdio.send(messages.Receipt(message.request, self._answer(message)))
            case messages.Steer():
                receipt = self._steer(message)
                self._stdio.send(messages.Outcome(message.id, receipt.taken, receipt.text))
            case messages.Action():
                self._tasks.start(self._perform(message))
            case messages.UsageWanted():
                self._tasks.start(self._send_usage(message))
            case messages.TasksWanted():
                self._tasks.start(self._send_tasks(message))

    def _answer(self, verdict: messages.Verdict) -> bool:
        request = self._held_requests.find(verdict.session, verdict.request)
        if request is None:
            return False
        # A released desk gives no subject with "terminal", which decides nothing.
        shown = verdict.subject == records.fingerprint(request) or verdict.verdict == "terminal"
        answer = Answer(
            verdict.session,
            verdict.request,
            verdict.verdict,
            verdict.choices,
            fingerprint(request) if shown else "",
            verdict.texts,
            records.from_record(verdict.grant),
            verdict.reason,
            verdict.stop,
        )
        try:
            self._held_requests.answer(_DESK, answer)
        except Refused as refusal:
            session = self._store.fleet.sessions[verdict.session]
            audit.record(_DESK, session, answer, False, str(refusal), request)
            return False
        return True

    def _steer(self, wish: messages.Steer) -> Receipt:
        key, subject = wish.session, wish.subject
        act = Stop(key, subject) if wish.prompt is None else Prompt(key, subject, wish.prompt)
        sender = Sender(_DESK, lambda: self._store.settings.approvals)
        try:
            return Receipt(True, self._steering.take(sender, act))
        except Refused as refusal:
            if session := self._store.fleet.sessions.get(key):
                audit.record(_DESK, session, act, False, str(refusal))
            return Receipt(False, f"Not taken: {refusal}")

    async def _perform(self, wish: messages.Action) -> None:
        receipt = await self._actions.perform(SessionAction(wish.kind, wish.session, wish.prompt))
        self._stdio.send(messages.Outcome(wish.id, receipt.taken, receipt.text))

    def _beat(self, ping: int) -> None:
        hooks = sum(reader.diagnostics.hooks for reader in self._watcher.readers.values())
        self._stdio.send(messages.Beat(ping, time.time(), hooks if self.takes_hooks else None))

    def _follow(self, ping: Ping) -> None:
        if not self._ping or self._ping.utc_offset != ping.utc_offset:
            _set_time_zone(ping.utc_offset)
            self._week.note(set())
        self._ping = ping
        self._store.override_settings(self._with_desks_settings)
        self._pinged.set()

    async def _send_tasks(self, wanted: messages.TasksWanted) -> None:
        is_kept = self._store.settings.history.enabled
        page = await asyncio.to_thread(tasks.page_after, wanted.cursor) if is_kept else None
        self._stdio.send(messages.Usage(wanted.id, page))

    async def _send_usage(self, wanted: messages.UsageWanted) -> None:
        """In another process, which gives back the memory that a large history takes."""
        command = python_command("sidelight", "usage", "--json", "--local")
        command += ["--since", wanted.since.isoformat()] if wanted.since else []
        command += ["--until", wanted.until.isoformat()] if wanted.until else []
        command += ["--by", wanted.by] if wanted.by else []
        report = None
        with suppress(OSError, ValueError):
            process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
            try:
                report = json.loads((await process.communicate())[0])
            finally:
                if process.returncode is None:
                    process.kill()
        self._stdio.send(messages.Usage(wanted.id, report))


def _set_time_zone(utc_offset: int) -> None:
    """Servers and containers mostly keep UTC, but "today" is the desk's."""
    if sys.platform != "win32" and time.localtime().tm_gmtoff != utc_offset:
        hours, minutes = divmod(abs(utc_offset) // 60, 60)
        os.environ["TZ"] = f"DESK{'-' if utc_offset > 0 else '+'}{hours}:{minutes:02}"
        time.tzset()
