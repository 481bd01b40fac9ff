"""A serial port as a link, read and written in threads so that a stuck one delays no other."""

import asyncio
import os
import re
import sys
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

import serial

_PSEUDO_TERMINAL = re.compile(r"/dev/(pts/|ttys)\d+")


def device_of(port: str) -> str:
    """Behind any symlink. Windows has none, and would open the port to find that out."""
    return port.upper() if sys.platform == "win32" else os.path.realpath(port)


def is_simulated(port: str) -> bool:
    is_pty = _PSEUDO_TERMINAL.fullmatch(device_of(port))
    return bool(is_pty) or port.startswith("socket://127.0.0.1:")


class SerialLink:
    name = "usb"

    def __init__(self, port: str) -> None:
        self.simulated = is_simulated(port)
        self._port = serial.serial_for_url(
            port, 115200, timeout=0.25, write_timeout=2, exclusive=True, do_not_open=True
        )
        self._loop = asyncio.get_running_loop()
        self._writer = ThreadPoolExecutor(1, "serial-write")
        self._reader = threading.Thread(target=self._pump, name="serial-read", daemon=True)
        self._received: asyncio.Queue[bytes | OSError] = asyncio.Queue()
        self._closing = False

    async def read(self) -> bytes:
        data = await self._received.get()
        if isinstance(data, OSError):
            raise data
        return data

    async def write(self, data: bytes) -> None:
        await self._loop.run_in_executor(self._writer, self._port.write, data)

    async def open(self) -> None:
        await self._loop.run_in_executor(self._writer, self._open)

    async def close(self) -> None:
        self._closing = True
        closed = self._loop.run_in_executor(self._writer, self._close)
        self._writer.shutdown(wait=False)
        await asyncio.shield(closed)

    def _open(self) -> None:
        # RTS without DTR resets an ESP32. Windows raises them in that order unless told not to;
        # elsewhere it is presetting them that would.
        if sys.platform == "win32":
            self._port.dtr = self._port.rts = False
        self._port.open()
        if sys.platform == "win32":
            self._port.dtr = True
            self._port.rts = True
            # usbser.sys sends RTS only along with DTR, and DTR alone holds the BOOT button down.
            self._port.dtr = True
        self._reader.start()

    def _close(self) -> None:
        if self._reader.is_alive():
            self._reader.join()
        with suppress(OSError):  # a pty has no such lines, and an unplugged port is gone
            self._port.rts = False
            self._port.dtr = False
        with suppress(OSError):
            self._port.close()

    def _pump(self) -> None:
        try:
            while not self._closing:
                if data := self._port.read(1):
                    data += self._port.read(self._port.in_waiting)
                    self._loop.call_soon_threadsafe(self._received.put_nowait, data)
        except OSError as error:
            self._loop.call_soon_threadsafe(self._received.put_nowait, error)


@asynccontextmanager
async def open_serial(port: str) -> AsyncIterator[SerialLink]:
    try:
        link = SerialLink(port)
    except ValueError as error:  # a URL that pyserial does not know
        raise OSError(str(error)) from error
    try:
        await link.open()
        yield link
    finally:
        await link.close()
