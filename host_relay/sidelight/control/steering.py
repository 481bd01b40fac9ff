"""Stopping and prompting sessions, and the prompts that wait for a turn's end."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from sidelight.acts import Controls, Prompt, QueuedPrompt, Stop
from sidelight.concurrency import BackgroundTasks
from sidelight.control import audit
from sidelight.control.checks import Refused, check_text
from sidelight.errors import UserError
from sidelight.fleet.model import Session, State
from sidelight.live.store import FleetStore
from sidelight.sources.steering import Routes, Steerer

log = logging.getLogger(__name__)

MOST_QUEUED = 10  # prompts for one session
_SETTLE_SECONDS = 0.5  # a turn that ends is often woken by its own agents at once
_START_SECONDS = 15.0  # for the turn that a prompt begins to be reported
_COMMAND_SECONDS = 3.0
_LOOK_SECONDS = 0.25
_LONGEST_FAILURE = 120


class Sender(NamedTuple):
    name: str
    is_trusted: Callable[[], bool]  # asked again before a queued prompt goes


class OtherMachine(Protocol):
    """It keeps its own queues, and checks each act again."""

    def controls(self, key: str) -> Controls | None: ...

    async def steer(self, act: Stop | Prompt) -> None:
        """Raises UserError if the machine does not confirm it."""


class _Queued(NamedTuple):
    id: str
    sender: Sender
    act: Prompt


class Steering:
    def __init__(
        self,
        store: FleetStore,
        steerer_of: Callable[[str], Steerer | None],
        machines: Mapping[str, OtherMachine],
    ) -> None:
        """`steerer_of` takes a client's name."""
        self._store = store
        self._steerer_of = steerer_of
        self._machines = machines
        self._queues: dict[str, list[_Queued]] = {}  # by session key, while a task sends them
        self._stopping: dict[str, str] = {}  # the subject, by session key
        self._tasks = BackgroundTasks()

    def controls(self, session: Session) -> Controls | None:
        settings = self._store.settings
        if session.state == State.ENDED or session.stale_since or not settings.approvals:
            return None
        if session.machine is None:
            controls = self._own_controls(session)
        else:
            machine = self._machines.get(session.machine)
            controls = machine.controls(session.key) if machine else None
        if controls is None:
            return None
        queue = (QueuedPrompt(p.id, "" if settings.privacy else p.text) for p in controls.queue)
        prompts = settings.prompts if controls.prompt else ()
        return replace(controls, queue=tuple(queue), prompts=tuple(prompts))

    def take(self, sender: Sender, act: Stop | Prompt) -> str:
        """Start it on its way, log it and say so in a few words. Raises Refused."""
        session = self._store.fleet.sessions.get(act.session)
        controls = session and self.controls(session)
        if not (session and controls and controls.subject == act.subject):
            raise Refused("the session has moved on")
        if isinstance(act, Prompt):
            check_text(act.text)
            if not (controls.prompt and act.text.strip()):
                raise Refused("it cannot be prompted" if act.text.strip() else "it is empty")
            receipt = "Prompt sent" if controls.prompt == "now" else "Queued for the turn's end"
        elif controls.stop:
            receipt = "Stop sent" if controls.stop == "now" else "Stops at its next tool"
        else:
            raise Refused("it cannot be stopped")
        self._store.warn("audit", audit.record(sender.name, session, act, taken=True))
        if session.machine:
            delivery = self._machines[session.machine].steer(act)
            self._tasks.start(self._deliver(sender, session, act, delivery))
        elif isinstance(act, Stop):
            self._stopping[session.key] = act.subject
            self._drop_queue(session, "the session was stopped")
            self._tasks.start(self._stop(sender, session, act))
        else:
            if session.key not in self._queues:
                self._queues[session.key] = []
                self._tasks.start(self._send_queue(session))
            self._queues[session.key].append(_Queued(secrets.token_hex(8), sender, act))
        self._store.changed()
        return receipt

    def cancel(self, session: Session, prompt_id: str) -> bool:
        """Whether it was still in the queue."""
        queue = self._queues.get(session.key, [])
        for queued in queue:
            if queued.id == prompt_id:
                queue.remove(queued)
                audit.record(queued.sender.name, session, queued.act, False, "cancelled")
                self._store.changed()
                return True
        return False

    def _own_controls(self, session: Session) -> Controls | None:
        steerer = self._steerer_of(session.client)
        routes = steerer.routes(session) if steerer else Routes()
        queue = self._queues.get(session.key)
        subject, busy = _subject(session), _is_busy(session)
        stopping = self._stopping.get(session.key) == subject
        can_stop = busy and not (stopping or session.requests)
        can_prompt = routes.prompt and not stopping and len(queue or ()) < MOST_QUEUED
        if not (routes.stop or routes.prompt or queue):
            return None
        return Controls(
            subject,
            stop=routes.stop if can_stop else None,
            prompt=("queued" if busy or queue is not None else "now") if can_prompt else None,
            stopping=stopping,
            queue=tuple(QueuedPrompt(queued.id, queued.act.text) for queued in queue or ()),
        )

    async def _stop(self, sender: Sender, session: Session, act: Stop) -> None:
        async def stop() -> None:
            stopping = asyncio.create_task(self._steerer(session).stop(session))
            try:
                # A stop that waits for a tool must not outlive the turn that it was meant for.
                while not stopping.done():
                    await asyncio.wait([stopping], timeout=_LOOK_SECONDS)
                    if not (stopping.done() or sender.is_trusted()):
                        raise UserError("Its device may no longer answer.")
                    if not (_is_busy(session) and _subject(session) == act.subject):
                        return
                stopping.result()
            finally:
                stopping.cancel()

            def has_stopped() -> bool:
                return not (_is_busy(session) and _subject(session) == act.subject)

            await self._until(has_stopped, _START_SECONDS)
            if not has_stopped():
                raise UserError("It is still working. See its terminal.")

        try:
            await self._deliver(sender, session, act, stop())
        finally:
            if self._stopping.get(session.key) == act.subject:
                del self._stopping[session.key]
            self._store.changed()

    async def _send_queue(self, session: Session) -> None:
        queue, follows_a_turn = self._queues[session.key], False

        def has_gone() -> bool:
            return session.state == State.ENDED or session.key not in self._store.fleet.sessions

        try:
            while queue:
                if has_gone():
                    self._drop_queue(session, "the session has ended", tell=True)
                elif _is_busy(session):
                    await self._until(lambda: has_gone() or not (queue and _is_busy(session)))
                    await asyncio.sleep(_SETTLE_SECONDS)
                    follows_a_turn = True
                elif follows_a_turn and session.main.state != "done":
                    self._drop_queue(session, "its turn did not finish", tell=True)
                else:
                    await self._send(session, queue.pop(0))
                    follows_a_turn = True
        finally:
            self._drop_queue(session, "the relay stopped")
            del self._queues[session.key]
            self._store.changed()

    async def _send(self, session: Session, queued: _Queued) -> None:
        async def prompt() -> None:
            if not queued.sender.is_trusted():
                raise UserError("Its device may no longer answer.")
            before = _subject(session)
            await self._steerer(session).prompt(session, queued.act.text)
            is_command = queued.act.text.lstrip().startswith("/")  # such as /clear: it has no turn
            patience = _COMMAND_SECONDS if is_command else _START_SECONDS
            await self._until(lambda: _subject(session) != before, patience)
            if _subject(session) == before and not (is_command or _is_busy(session)):
                raise UserError("No turn has begun. See its terminal.")

        self._store.changed()
        await self._deliver(queued.sender, session, queued.act, prompt())

    def _drop_queue(self, session: Session, why: str, tell: bool = False) -> None:
        queue = self._queues.get(session.key, [])
        for queued in queue:
            audit.record(queued.sender.name, session, queued.act, False, why)
        if queue and tell:
            self._store.failures.tell(f"Prompt not sent: {why}")
        queue.clear()

    async def _deliver(
        self, sender: Sender, session: Session, act: Stop | Prompt, delivery: Awaitable[None]
    ) -> None:
        try:
            await delivery
        except UserError as error:
            why = str(error)
        except Exception:
            log.exception("Cannot steer a session")
            why = "See the relay's log."
        else:
            return
        audit.record(sender.name, session, act, False, why)
        what = "Not stopped" if isinstance(act, Stop) else "Prompt failed"
        self._store.failures.tell(f"{what}. {why}"[:_LONGEST_FAILURE])

    def _steerer(self, session: Session) -> Steerer:
        if steerer := self._steerer_of(session.client):
            return steerer
        raise UserError("Its client cannot be reached.")

    async def _until(self, condition: Callable[[], bool], seconds: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._store.until(condition)


def _is_busy(session: Session) -> bool:
    """Its main thread is. One that only waits for background work can take a prompt."""
    in_turn = session.main.state in ("working", "needs_you")
    return session.state != State.ENDED and (in_turn or bool(session.requests))


def _subject(session: Session) -> str:
    """It changes with each turn, so that no act reaches work that the user has not seen."""
    return f"session {session.key} turn {_turn_name(session)}"


def _turn_name(session: Session) -> str:
    # Not its start, which a transcript may correct after a hook has told of it.
    return f"{len(session.turns)} {session.turns[-1].id}" if session.turns else "0"
