"""A board's MicroPython prompt and files, through mpremote."""

import ast
import base64
import errno
import io
import os
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, NamedTuple

import serial
from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport

from sidelight.errors import UserError
from sidelight.setup.flashing.slots import NO_ROOM, is_full
from sidelight.setup.terminal import printable

# Opening a port may reset the board, and e-paper finishes its refresh before it stops.
KNOCK_SECONDS = (6.0, 4.0)
_READ_SECONDS = 5
_CHUNK_BYTES = 1536
_LINK_ERRORS = (TransportError, OSError, struct.error)
_LOST = "The board stopped answering. Plug it in again and run the same command."
_GARBLED = "The board's answer arrived damaged. Try again, with another cable if this repeats."

_IDENTIFY = """\
import sys
it = sys.implementation
print(repr((it.name, sys.platform, tuple(it.version[:3]), getattr(it, "_mpy", 0) & 255,
 getattr(it, "_machine", ""), getattr(it, "_build", ""))))
"""
_TOOLS = """\
import binascii, hashlib, os
def pieces(path):
 with open(path, "rb") as file:
  while piece := file.read(1024):
   yield piece
def digests(folder, prefix=""):
 try:
  entries = list(os.ilistdir(folder))
 except OSError:
  return
 for entry in entries:
  name, path = prefix + entry[0], folder + "/" + entry[0]
  if entry[1] & 0x4000:
   digests(path, name + "/")
  else:
   digest = hashlib.sha256()
   for piece in pieces(path):
    digest.update(piece)
   print(repr((name, binascii.hexlify(digest.digest()[:16]).decode())), end=",")
def start_of(path):
 try:
  with open(path, "rb") as file:
   return file.read(4096)
 except OSError:
  return None
def create(path):
 parts = path.split("/")
 for end in range(1, len(parts)):
  try:
   os.mkdir("/".join(parts[:end]))
  except OSError:
   pass
 return open(path, "wb")
def copy(source, path):
 with create(path) as file:
  for piece in pieces(source):
   file.write(piece)
"""


class Interpreter(NamedTuple):
    name: str
    platform: str
    version: tuple[int, int, int]
    bytecode: int
    machine: str  # "Generic ESP32S3 module with ESP32-S3"
    build: str

    @property
    def mcu(self) -> str:
        if self.platform != "esp32" or not self.machine:
            return printable(self.platform)
        return printable(self.machine.rpartition(" with ")[2]).replace("-", "").lower()


class Repl:
    """Paths are relative to the board's root. A failure is a UserError."""

    def __init__(self, transport: Any) -> None:
        self._transport = transport
        self._has_tools = False
        self.interpreter = Interpreter(*literal(self.run(_IDENTIFY)))

    def digests(self, folder: str) -> dict[str, str]:
        """The first half of the SHA-256 of every file below a folder."""
        return dict(literal(f"[{self._use_tools(f'digests({folder!r})')}]"))

    def start_of(self, path: str) -> bytes | None:
        start: bytes | None = literal(self._use_tools(f"print(repr(start_of({path!r})))"))
        return start

    def write(
        self, path: str, content: bytes, sent: Callable[[int], None] = lambda _: None
    ) -> None:
        # Base 64 is less than half the length of mpremote's own escapes for compiled files.
        steps = [f"file = create({path!r})"]
        for at in range(0, len(content), _CHUNK_BYTES):
            chunk = content[at : at + _CHUNK_BYTES]
            steps.append(f"file.write(binascii.a2b_base64({base64.b64encode(chunk)!r}))")
            if at + _CHUNK_BYTES < len(content):
                self._use_tools("\n".join(steps))
                steps.clear()
                sent(_CHUNK_BYTES)
        self._use_tools("\n".join([*steps, "file.close()"]))
        sent((len(content) - 1) % _CHUNK_BYTES + 1 if content else 0)

    def copy(self, source: str, path: str) -> None:
        self._use_tools(f"copy({source!r}, {path!r})")

    def rename(self, source: str, path: str) -> None:
        self._use_tools(f"os.rename({source!r}, {path!r})")

    def remove(self, path: str) -> None:
        self._use_tools(f"os.remove({path!r})")

    def enter_bootloader(self) -> None:
        self._leave_by("machine.bootloader()")

    def restart(self) -> None:
        """A hard reset, after which this prompt is gone."""
        self._leave_by("machine.reset()")

    def _leave_by(self, call: str) -> None:
        with suppress(*_LINK_ERRORS):  # the port may vanish
            self._transport.exec_raw_no_follow(f"import machine\n{call}")
        # The board acknowledges code before running it, so a parting Ctrl-C could still stop it.
        self._transport.in_raw_repl = False

    def _use_tools(self, code: str) -> str:
        if not self._has_tools:
            self.run(_TOOLS)
            self._has_tools = True
        return self.run(code)

    def run(self, code: str) -> str:
        try:
            return str(self._transport.exec(code).decode(errors="replace"))
        except TransportExecError as error:
            said = printable(str(error.error_output)).strip().rpartition("\n")[2]
            if is_full(said):
                raise UserError(NO_ROOM) from error
            raise UserError(f"The board reported {said}. --erase gives it a new start.") from error
        except _LINK_ERRORS as error:
            raise UserError(_LOST) from error


def literal(printed: str) -> Any:
    """The value whose repr the board printed. A prompt has no checksum."""
    try:
        return ast.literal_eval(printed)
    except (SyntaxError, ValueError):
        raise UserError(_GARBLED) from None


@contextmanager
def open_repl(port: str) -> Iterator[Repl | None]:
    """None if no MicroPython answers. Leaving starts the board's main.py again."""
    transport = _open(port)
    try:
        yield Repl(transport) if _knock(transport) else None
    finally:
        with suppress(*_LINK_ERRORS):
            if transport.in_raw_repl:
                # Soft, since a hard reset would drop native USB, and the power latch.
                transport.serial.write(b"\x03")
                transport.exit_raw_repl()
                transport.serial.write(b"\x04")
                transport.read_until(1, b"soft reboot\r\n", timeout_overall=3)
        with suppress(OSError):
            transport.close()
        transport.serial.close()


def _knock(transport: Any) -> bool:
    for seconds in KNOCK_SECONDS:
        # mpremote prints whatever it heard in place of a prompt.
        with suppress(*_LINK_ERRORS), redirect_stdout(io.StringIO()):
            transport.serial.timeout = 0.2
            transport.enter_raw_repl(timeout_overall=seconds)
            transport.serial.timeout = _READ_SECONDS
            return True
    return False


def _open(port: str) -> Any:
    try:
        try:
            transport = SerialTransport(port)
        except TransportError:  # which hides the cause
            serial.serial_for_url(port, exclusive=True).close()
            transport = SerialTransport(port)
    except (TransportError, OSError, ValueError) as error:
        raise UserError(f"Cannot open {port}: {_cause(error)}") from error
    transport.serial.write_timeout = _READ_SECONDS  # native USB stalls if nothing reads it
    return transport


def _cause(error: Exception) -> str:
    number = getattr(error, "errno", None)
    if number == errno.EACCES and sys.platform == "linux":
        return (
            "permission denied. Join its group with `sudo usermod -aG dialout $USER` (uucp on "
            "Arch), then log in again."
        )
    if number in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return "another program has it open. Close any serial monitor, Thonny or Arduino IDE."
    if number == errno.ENOENT or "FileNotFoundError" in str(error):
        return "there is no such port. Without --port, the likely ones are listed."
    said = os.strerror(number) if number else error
    return f"{said}. Check that it is the board's port, and plug the board in again."
