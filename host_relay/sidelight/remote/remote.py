"""One other machine: keeping its command running, and its part of the fleet up to date."""

import asyncio
import logging
import time
from collections.abc import Callable
from datetime import datetime
from itertools import count
from typing import Any

from msgspec.structs import replace

from sidelight.acts import Controls, Prompt, Receipt, SessionAction, Stop
from sidelight.content.text import clean
from sidelight.control.held import LONGEST_WAIT_SECONDS, HeldRequests
from sidelight.errors import UserError
from sidelight.fleet.machines import Machine
from sidelight.fleet.reducer import KEPT_SECONDS
from sidelight.live.store import FleetStore
from sidelight.remote import messages, tasks, wsl
from sidelight.remote.answers import Answers
from sidelight.remote.clock import corrected
from sidelight.remote.command import Command, running
from sidelight.remote.lines import BrokenFeed
from sidelight.remote.messages import PING_SECONDS, SILENCE_SECONDS, FromDesk, FromFeed
from sidelight.remote.mirror import Mirror
from sidelight.settings.schema import RemoteSettings
from sidelight.usage.summary import Week

log = logging.getLogger(__name__)

STALE_SECONDS = 6.0
_FIRST_RETRY_SECONDS = 1.0
_LAST_RETRY_SECONDS = 60.0
WSL_SECONDS = 5.0  # also lets `wsl --shutdown` finish before we ask what runs
_SAME_CLOCK_SECONDS = 1.0
_OUTCOME_SECONDS = 15.0
_LONGEST_WORDS = 200
_OUR_FAULT = "Something that it sent could not be handled. See the relay's log."


def command_of(settings: RemoteSettings) -> list[str] | None:
    """None while it is a distribution that does not run."""
    if settings.wsl is None:
        return settings.command
    return wsl.feed_command(settings.wsl) if wsl.is_running(settings.wsl) else None


class Remote:
    def __init__(
        self,
        name: str,
        settings: RemoteSettings,
        store: FleetStore,
        held_requests: HeldRequests,
        changed: Callable[[], None],
    ) -> None:
        self.settings = settings
        self.machine = Machine(name=name)
        self.week: Week | None = None
        self._store = store
        self._held_requests = held_requests
        self._changed = changed
        self._command: Command | None = None
        self._ping: messages.Ping | None = None
        self._begin()

    @property
    def warnings(self) -> list[str]:
        """What is wrong there, as its own deck would say."""
        told = self._mirror.warnings if self.machine.state == "connected" else ()
        return [_words(text) for text in told[:10]]

    def health(self) -> dict[str, Any]:
        hello = self._command and self._command.hello
        return {
            "name": self.machine.name,
            "state": self.machine.state,
            "problem": self.machine.problem,
            "stale_since": self.machine.stale_since,
            "version": hello and hello.version,
            "sessions": len(self.machine.sessions),
            "hooks": self._hooks,
            "warnings": self.warnings,
            "clock_ahead": round(self._mirror.ahead, 1),
            "skipped_lines": self._command.lines.skipped if self._command else 0,
        }

    async def run(self) -> None:
        pause = _FIRST_RETRY_SECONDS
        while True:
            began = time.monotonic()
            try:
                if (words := await asyncio.to_thread(command_of, self.settings)) is not None:
                    await self._converse(words)
                self._go_stale(None)
                pause = 0
            except UserError as error:
                self._go_stale(str(error))
            except Exception:  # one machine's fault must not stop the others
                log.exception("Following %s failed", self.machine.name)
                self._go_stale(_OUR_FAULT)
            if time.monotonic() - began > _LAST_RETRY_SECONDS:
                pause = _FIRST_RETRY_SECONDS
            pause = max(pause, WSL_SECONDS if self.settings.wsl else _FIRST_RETRY_SECONDS)
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LAST_RETRY_SECONDS)

    def follow_settings(self) -> None:
        if self._ping and self._ping.approvals != self._store.settings.approvals:
            self._send_ping()

    async def usage(self, wanted: messages.UsageWanted) -> dict[str, Any] | None:
        """Its `usage --json`, or None if it cannot be had."""
        if self.machine.state != "connected":
            return None
        return await self._report(replace(wanted, id=next(self._numbers)))

    async def _tasks_after(self, cursor: str) -> dict[str, Any] | None:
        return await self._report(messages.TasksWanted(next(self._numbers), cursor))

    async def _report(
        self, wanted: messages.UsageWanted | messages.TasksWanted
    ) -> dict[str, Any] | None:
        self._reports[wanted.id] = report = asyncio.Future[dict[str, Any] | None]()
        self._send(wanted)
        return await report

    def controls(self, key: str) -> Controls | None:
        return self._mirror.controls.get(key) if self.machine.state == "connected" else None

    async def steer(self, act: Stop | Prompt) -> None:
        key, text = self._mirror.theirs(act.session), act.text if isinstance(act, Prompt) else None
        receipt = await self._ask(messages.Steer(next(self._numbers), key, act.subject, text))
        if not receipt.taken:
            raise UserError(receipt.text)

    async def perform(self, action: SessionAction) -> Receipt:
        name, hello = self.machine.name, self._command and self._command.hello
        if hello and not hello.takes_actions:
            return Receipt(False, f"Update Sidelight on {name} to do that there")
        id, key = next(self._numbers), self._mirror.theirs(action.session)
        if action.kind == "go":
            return await self._ask(messages.Action(id, "go", key))
        return await self._ask(messages.Action(id, "cancel_prompt", key, action.prompt))

    async def _ask(self, message: messages.Steer | messages.Action) -> Receipt:
        if self.machine.state != "connected":
            return Receipt(False, f"Cannot reach {self.machine.name}")
        outcomes = self._outcomes
        outcomes[message.id] = outcome = asyncio.Future[Receipt]()
        self._send(message)
        try:
            return await asyncio.wait_for(outcome, _OUTCOME_SECONDS)
        except TimeoutError:
            return Receipt(False, f"Not confirmed by {self.machine.name}")
        finally:
            del outcomes[message.id]

    def _begin(self) -> None:
        self._mirror = Mirror(self.machine.name)
        self._answers = Answers(self._mirror, self._send, self._store, self._held_requests)
        self._numbers = count()
        self._pinged_at: dict[int, float] = {}
        self._reports: dict[int, asyncio.Future[dict[str, Any] | None]] = {}
        self._outcomes: dict[int, asyncio.Future[Receipt]] = {}
        self._hooks: int | None = None
        self._complete = False
        self._heard_at = time.time()

    async def _converse(self, words: list[str]) -> None:
        self._begin()
        async with running(words, self._hear) as command:
            self._command = command
            copying = None
            try:
                await command.greeting()  # until then it may be no feed, and nothing is sent
                copying = asyncio.create_task(
                    tasks.keep_copying(self.machine.name, self._store, self._tasks_after)
                )
                await self._keep_pinging(command)
            except BrokenFeed as error:
                self._go_stale(str(error))
                raise
            finally:
                if copying:
                    copying.cancel()
                self._command = self._ping = None
                self._answers.offer([])
                for report in self._reports.values():
                    if not report.done():
                        report.set_result(None)

    async def _keep_pinging(self, command: Command) -> None:
        silence = 0.0  # counted in pings, so that a pause of our own is not held against it
        while silence < SILENCE_SECONDS:
            progress = command.progress
            self._send_ping()
            await command.last(PING_SECONDS)
            silence = silence + PING_SECONDS if command.progress == progress else 0
            if silence >= STALE_SECONDS:
                self._go_stale("It has fallen silent.")
        raise BrokenFeed("It has fallen silent.")

    def _send_ping(self) -> None:
        settings, offset = self._store.settings, datetime.now().astimezone().utcoffset()
        number, seconds = next(self._numbers), int(offset.total_seconds()) if offset else 0
        # This end keeps each wait, since it can grow, and says when it is over.
        self._ping = messages.Ping(number, settings.approvals, LONGEST_WAIT_SECONDS, seconds)
        self._pinged_at = dict(list(self._pinged_at.items())[-10:]) | {number: time.monotonic()}
        self._send(self._ping)

    def _send(self, message: FromDesk) -> None:
        if self._command:
            self._command.send(message)

    def _hear(self, message: FromFeed) -> None:
        self._heard_at = time.time()
        match message:
            case messages.Hello():
                if abs(ahead := message.now - time.time()) > _SAME_CLOCK_SECONDS:
                    self._mirror.set_clock(ahead)
            case messages.Beat():
                self._hear_beat(message)
            case messages.AgentNews() | messages.SessionNews():
                self._mirror.expect(message)
            case messages.Round():
                self._mirror.finish(message)
                self._complete = True
                self._show()
            case messages.Receipt():
                self._answers.hear(message)
            case messages.Outcome():
                if (outcome := self._outcomes.get(message.id)) and not outcome.done():
                    outcome.set_result(Receipt(message.taken, _words(message.text)))
            case messages.Failure():
                self._store.failures.tell(_words(message.text))
            case messages.Usage():
                if (report := self._reports.pop(message.id, None)) and not report.done():
                    report.set_result(message.report)

    def _hear_beat(self, beat: messages.Beat) -> None:
        self._hooks, before = beat.hooks, self._mirror.ahead
        if (sent := self._pinged_at.pop(beat.ping, None)) is not None:
            ahead = corrected(before, beat.now, time.time(), time.monotonic() - sent)
            if ahead != before:
                self._mirror.set_clock(ahead)
        if self._complete and (self._mirror.ahead != before or self.machine.state != "connected"):
            self._show()

    def _show(self) -> None:
        machine, mirror = self.machine, self._mirror
        if machine.state != "connected":
            log.info("%s is connected", machine.name)
            for session in mirror.sessions.values():
                session.stale_since = None
        machine.state, machine.problem, machine.stale_since = "connected", None, None
        machine.sessions, machine.limits = mirror.sessions, mirror.limits
        machine.timeline, self.week = mirror.timeline, mirror.week or self.week
        self._changed()
        self._answers.offer(mirror.holds)

    def _go_stale(self, problem: str | None) -> None:
        """With no problem, it is a stopped distribution."""
        machine = self.machine
        if machine.state == "connected":
            machine.stale_since = self._heard_at
            for session in machine.sessions.values():
                session.stale_since = self._heard_at
        if machine.stale_since and time.time() - machine.stale_since > KEPT_SECONDS:
            machine.sessions, machine.timeline = {}, set()
        if problem and problem != machine.problem:
            log.warning("%s is offline. %s", machine.name, problem)
        machine.state, machine.problem = "offline" if problem else "stopped", problem
        self._answers.offer([])
        self._changed()


def _words(text: str) -> str:
    return clean(text[:_LONGEST_WORDS])
