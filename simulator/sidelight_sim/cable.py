"""The host's end of the board's USB cable: something that pyserial can open."""

import os
import select
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Protocol

_PATIENCE = 0.2  # seconds


class Cable(Protocol):
    """Only `wait` waits, briefly, for input. A UART sends whether or not anyone listens."""

    name: str

    def plug(self) -> None: ...

    def unplug(self) -> None: ...

    def wait(self) -> None: ...

    def read(self) -> bytes: ...

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class SocketCable:
    def __init__(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)
        self._host: socket.socket | None = None
        self._plugged = False
        self.name = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"

    def plug(self) -> None:
        self._plugged = True

    def unplug(self) -> None:
        self._plugged = False
        self._hang_up()

    def wait(self) -> None:
        with suppress(OSError, ValueError):  # unplugged meanwhile
            select.select([self._host or self._listener], [], [], _PATIENCE)

    def read(self) -> bytes:
        try:
            if not self._host:
                self._host, _ = self._listener.accept()
                self._host.setblocking(False)
                self._host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._plugged and (data := self._host.recv(4096)):
                return data
        except BlockingIOError:
            return b""
        except OSError:
            pass
        self._hang_up()
        return b""

    def write(self, data: bytes) -> None:
        if self._host:
            with suppress(OSError):
                self._host.send(data)

    def close(self) -> None:
        self.unplug()
        self._listener.close()

    def _hang_up(self) -> None:
        if self._host:
            self._host.close()
            self._host = None


if sys.platform != "win32":
    import tty

    class PtyCable:
        """Named by a symlink, since each plugging makes a new pty."""

        def __init__(self, link: Path) -> None:
            self.name = str(link)
            self._link = link
            self._ends: tuple[int, ...] = ()

        def plug(self) -> None:
            if not self._ends:
                # The host's end is kept open here too, or ours would fail between two hosts.
                self._ends = ours, hosts = os.openpty()
                tty.setraw(hosts)
                os.set_blocking(ours, False)
                self._link.symlink_to(os.ttyname(hosts))

        def unplug(self) -> None:
            self._link.unlink(missing_ok=True)
            ends, self._ends = self._ends, ()
            for end in ends:
                os.close(end)

        def wait(self) -> None:
            with suppress(OSError):  # unplugged meanwhile
                select.select(self._ends[:1], [], [], _PATIENCE)

        def read(self) -> bytes:
            with suppress(BlockingIOError):
                return os.read(self._ends[0], 4096) if self._ends else b""
            return b""

        def write(self, data: bytes) -> None:
            if self._ends:
                with suppress(BlockingIOError):
                    os.write(self._ends[0], data)

        close = unplug


def make_cable(folder: Path, over_socket: bool) -> Cable:
    if sys.platform != "win32" and not over_socket:
        return PtyCable(folder / "tty")
    return SocketCable()
