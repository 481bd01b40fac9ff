"""Finding a board's port, and finding it again. Nothing here opens one."""

import asyncio
import re
from contextlib import ExitStack, suppress

import click
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from sidelight.api.client import find_relay
from sidelight.boards.catalogue import load_boards
from sidelight.errors import UserError
from sidelight.frontends.board.connection import serve_connections
from sidelight.frontends.board.ports import is_remembered, usb_id
from sidelight.links.serial_link import device_of, open_serial
from sidelight.settings.store import load_settings
from sidelight.setup.terminal import agree, choose, printable
from sidelight.setup.wsl import WINDOWS_STEPS, inside_wsl

_NO_PORT = """\
No board is plugged in. If one is:
  - Try another cable. Many carry only power, and a Cheap Yellow Display takes no power from
    a USB-C to USB-C one.
  - On Windows, install the driver for its USB chip (CH340, CH9102 or CP210x).
  - On macOS, a CH9102 or CH343 chip needs WCH's CH34x driver.
  - On Linux, the brltty package takes over CH340 ports.
  - Name its port with --port."""


def likely_ports() -> list[ListPortInfo]:
    """Ports with the USB id of some known board, which other devices may share."""
    known = {each.lower() for board in load_boards().values() for each in board.usb}
    return sorted(port for port in list_ports.comports() if usb_id(port) in known)


def choose_port(named: str | None, yes: bool) -> str:
    if named:
        return named
    ports = likely_ports()
    if not ports:
        raise UserError(f"No board is plugged in.\n{WINDOWS_STEPS}" if inside_wsl() else _NO_PORT)
    first, displays = ports[0], load_settings().displays.values()
    known = [each for each in displays if is_remembered(first, each)]
    # Anything may be in a remembered socket, so there the board must speak first.
    if len(ports) == 1 and yes and known and (known[0].usb_serial or _says_hello(first)):
        return first.device
    for port in ports:
        click.echo(printable(f"Found {port.device}: {port.description} ({usb_id(port)})"))
    if yes:
        raise UserError("Other devices use the same USB chips, so name the board with --port.")
    if len(ports) > 1:
        return choose("Which is the board", [port.device for port in ports], None, "--port")
    if not agree("3D printers and the like look the same. Is this the board?", True, "--port"):
        raise UserError("Nothing was changed. Plug the board in, or name its port with --port.")
    return first.device


def _says_hello(port: ListPortInfo) -> bool:
    async def listen() -> None:
        async with open_serial(port.device) as link:
            await serve_connections(link, lambda _: asyncio.sleep(0))

    with ExitStack() as loans, suppress(OSError):
        Plug(port.device, loans)
        asyncio.run(listen())
        return True
    return False


class Plug:
    """One board's port, kept from a running relay, and followed when a restart renames it."""

    def __init__(self, port: str, loans: ExitStack) -> None:
        self.port = port
        self._loans = loans
        self._borrowed: set[str] = set()
        ports = list_ports.comports()
        self.info = next((each for each in ports if is_same_port(each.device, port)), None)
        self._others = {each.device for each in ports if each is not self.info}
        self._borrow()

    @property
    def usb_id(self) -> str | None:
        return usb_id(self.info) if self.info else None

    def follow(self) -> bool:
        """Look for the board, and say whether it is there."""
        if self.info is None or self.usb_id is None:
            return True
        ports = [each for each in list_ports.comports() if each.device not in self._others]
        # Only its maker's id and its socket outlast a change of firmware.
        ports = [each for each in ports if each.vid == self.info.vid]
        if here := _socket(self.info):
            ports = [each for each in ports if _socket(each) in (here, None)]
        if len(ports) != 1:
            return False
        self.info = ports[0]
        if not is_same_port(self.port, self.info.device):
            self.port = self.info.device
            click.echo(f"The board is now on {self.port}.")
            self._borrow()
        return True

    def _borrow(self) -> None:
        # The relay knows a port by its listed name, whatever letter case the user typed.
        names = {self.port, self.info.device if self.info else self.port} - self._borrowed
        if names and (relay := find_relay()):
            for name in names:
                self._loans.enter_context(relay.borrow_port(name))
            self._borrowed |= names


def is_same_port(one: str, other: str) -> bool:
    return _listed_name(one) == _listed_name(other)


def _listed_name(port: str) -> str:
    """Windows also takes a port with a prefix, and macOS offers cu.NAME as tty.NAME too."""
    return device_of(port).removeprefix("\\\\.\\").replace("/dev/tty.", "/dev/cu.")


def _socket(port: ListPortInfo) -> str | None:
    """A location without its interface number."""
    return re.sub(r":.*", "", port.location) if port.location else None
