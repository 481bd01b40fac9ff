"""Keeping a link up to each paired display that is not plugged in."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from sidelight.errors import UserError
from sidelight.frontends.board.connection import Connection, serve_connections
from sidelight.frontends.board.link_tasks import LinkTasks
from sidelight.links.dial import dial
from sidelight.links.pairings import Pairing, note_address, paired_displays
from sidelight.settings.schema import DisplaySettings

log = logging.getLogger(__name__)

_LOOK_EVERY_SECONDS = 1.0
_SHORTEST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 30.0
_PAUSE_AFTER_FAULT_SECONDS = 4.0


def pause_after(seconds_away: float) -> float:
    """A display that has just gone is likely to be back soon."""
    return min(max(seconds_away / 30, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)


class Radios:
    def __init__(
        self,
        displays: Callable[[], Iterable[DisplaySettings]],
        talk: Callable[[Connection, str], Awaitable[None]],
        is_plugged_in: Callable[[str], bool],
    ) -> None:
        self.states: dict[str, str] = {}  # by display id, for `doctor`
        self._displays = displays
        self._talk = talk
        self._is_plugged_in = is_plugged_in
        self._paired: list[Pairing] = []
        self._attached: list[Pairing] = []
        self._tasks: LinkTasks[Pairing] = LinkTasks()

    async def run(self) -> None:
        await self._tasks.run(self._look, _LOOK_EVERY_SECONDS)

    @contextmanager
    def also(self, pairings: list[Pairing]) -> Iterator[None]:
        self._attached += pairings
        self._tasks.look_now()
        try:
            yield
        finally:
            for pairing in pairings:
                self._attached.remove(pairing)
            self._tasks.look_now()

    async def _look(self) -> None:
        wireless = [display for display in self._displays() if display.radio]
        keyless = "it has no key on this computer; pair it again"
        try:
            self._paired = await asyncio.to_thread(paired_displays, wireless) if wireless else []
        except UserError as error:  # the keys that were read before still serve
            keyless = str(error)
        known = {pairing.id: pairing for pairing in (*self._attached, *self._paired)}
        # Its task follows the address itself, and need not start again for a new one.
        wanted = {
            replace(pairing, last_address=None): pairing
            for pairing in known.values()
            if not self._is_plugged_in(pairing.id)
        }
        await self._tasks.stop(pairing for pairing in self._tasks if pairing not in wanted)
        for pairing in wanted.keys() - self._tasks:
            self._tasks.start(pairing, self._keep(wanted[pairing]))
        dialled = {pairing.id for pairing in wanted}
        lacking = {display.id for display in wireless if display.id} - known.keys()
        for display_id in self.states.keys() - dialled - lacking:
            del self.states[display_id]
        for display_id in lacking:
            self._note(display_id, keyless)

    async def _keep(self, pairing: Pairing) -> None:
        seen_at = time.monotonic()

        def found_at(address: str) -> None:
            nonlocal pairing
            if not pairing.address and address != pairing.last_address:
                pairing = replace(pairing, last_address=address)
                asyncio.get_running_loop().run_in_executor(None, _save_address, pairing.id, address)

        async def talk(connection: Connection) -> None:
            nonlocal seen_at
            if connection.hello.id != pairing.id:
                raise OSError("another display has its key; pair both again")
            self._note(pairing.id, "connected")
            try:
                await self._talk(connection, pairing.place)
            finally:
                seen_at = time.monotonic()

        while True:
            try:
                async with dial(pairing, found_at) as link:
                    await serve_connections(link, talk)
            except OSError as error:
                self._note(pairing.id, error.strerror or str(error))
            except Exception:  # one display's fault must not stop the others
                log.exception("The display at %s failed", pairing.place)
                self._note(pairing.id, "the link failed; see the relay's log")
                await asyncio.sleep(_PAUSE_AFTER_FAULT_SECONDS)
            await asyncio.sleep(pause_after(time.monotonic() - seen_at))

    def _note(self, display_id: str, state: str) -> None:
        if self.states.get(display_id) != state:
            self.states[display_id] = state
            log.info("Display %s by radio: %s", display_id, state)


def _save_address(display_id: str, address: str) -> None:
    with suppress(UserError):  # its name will find it next time too
        note_address(display_id, address)
