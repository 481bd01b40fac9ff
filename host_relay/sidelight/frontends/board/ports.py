"""Which serial ports the relay may open, and keeping a link up on each."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager

from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from sidelight.frontends.board.connection import Connection, Silent, serve_connections
from sidelight.frontends.board.link_tasks import LinkTasks
from sidelight.links.serial_link import device_of, open_serial
from sidelight.settings.schema import DisplaySettings

log = logging.getLogger(__name__)

LOOK_EVERY_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 60.0
# Opening a port resets most boards, so closing it early would only start a slow boot again.
_BOOT_PATIENCE = 6.0
_S3_USB_ID = "303a:4001"  # MicroPython there ends its serial number in uninitialised memory


def usb_id(port: ListPortInfo) -> str | None:
    return None if port.vid is None else f"{port.vid:04x}:{port.pid:04x}"


def is_remembered(port: ListPortInfo, display: DisplaySettings) -> bool:
    """A USB id alone proves nothing: a 3D printer has the same bridge chip."""
    digits = 12 if usb_id(port) == _S3_USB_ID else None
    serials = (display.usb_serial or "")[:digits], (port.serial_number or "")[:digits]
    marks = (serials, (display.usb_location, port.location))
    known = [stored == found for stored, found in marks if stored]
    return bool(known) and all(known) and (display.usb_id or "").lower() == usb_id(port)


class Ports:
    def __init__(
        self,
        named: Iterable[str],
        displays: Callable[[], Iterable[DisplaySettings]],
        talk: Callable[[Connection, str], Awaitable[None]],
    ) -> None:
        self.states: dict[str, str] = {}  # by port, for `doctor`
        self._named = Counter(named)
        self._displays = displays
        self._talk = talk
        self._lent: Counter[str] = Counter()
        self._tasks: LinkTasks[str] = LinkTasks()
        self._connections: set[Connection] = set()
        self._sought: list[DisplaySettings] = []  # when the ports were last listed

    def is_plugged_in(self, display_id: str) -> bool:
        return any(
            connection.hello.id == display_id and connection.answered
            for connection in self._connections
        )

    async def run(self) -> None:
        await self._tasks.run(self._look, LOOK_EVERY_SECONDS)

    @asynccontextmanager
    async def also(self, port: str) -> AsyncIterator[None]:
        self._named[port] += 1
        self._tasks.look_now()
        try:
            yield
        finally:
            self._named -= Counter([port])
            self._tasks.look_now()

    @asynccontextmanager
    async def lend(self, port: str) -> AsyncIterator[None]:
        names = {port, device_of(port)}
        self._lent.update(names)
        try:
            await self._let_go([kept for kept in self._tasks if self._is_lent(kept)])
            yield
        finally:
            self._lent -= Counter(names)
            self._tasks.look_now()

    def _is_lent(self, port: str) -> bool:
        return port in self._lent or device_of(port) in self._lent

    async def _look(self) -> None:
        displays = list(self._displays())
        named = {*self._named, *(display.port for display in displays if display.port)}
        certain = dict.fromkeys(named, True)
        on_usb = [display for display in displays if display.usb_id and not display.port]
        linked = {port for port, state in self.states.items() if state == "connected"} - named
        # Listing ports is most of an idle relay's work.
        if len(linked) == len(on_usb) and on_usb == self._sought:
            certain |= dict.fromkeys(linked, True)
        elif on_usb:
            self._sought = on_usb
            for found in await asyncio.to_thread(list_ports.comports):
                for display in on_usb:
                    if is_remembered(found, display):
                        certain.setdefault(found.device, not display.usb_location)
        await self._let_go([port for port in self._tasks if port not in certain])
        for port in certain.keys() - self._tasks:
            if not self._is_lent(port):
                self._tasks.start(port, self._keep(port, certain[port]))

    async def _let_go(self, ports: list[str]) -> None:
        await self._tasks.stop(ports)
        for port in ports:
            self.states.pop(port, None)

    async def _keep(self, port: str, certain: bool) -> None:
        """`certain` is false for a port known only by its place, where anything may be plugged."""
        pause = 1.0

        async def talk(connection: Connection) -> None:
            nonlocal certain, pause
            certain, pause = True, 1.0
            self._note(port, "connected")
            self._connections.add(connection)
            try:
                await self._talk(connection, port)
            finally:
                self._connections.remove(connection)

        while True:
            try:
                async with open_serial(port) as link:
                    await serve_connections(link, talk, _BOOT_PATIENCE)
            except Silent:
                self._note(port, "silent")
                if not certain:
                    return  # opening a port can reset its device: not again until it is replugged
                pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
            except OSError as error:
                self._note(port, f"cannot be used: {error}")
                pause = LOOK_EVERY_SECONDS
            except Exception:  # one display's fault must not stop the others
                log.exception("The display on %s failed", port)
                pause = min(pause * 4, _LONGEST_PAUSE_SECONDS)
            await asyncio.sleep(pause)

    def _note(self, port: str, state: str) -> None:
        before, self.states[port] = self.states.get(port, ""), state
        if before.partition(":")[0] != state.partition(":")[0]:  # a dead port's errors vary
            log.info("%s: %s", port, state)
