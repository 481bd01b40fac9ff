"""`socket`, after ports/esp32/modsocket.c: as much as a server needs, over the router's port."""

import socket
from contextlib import suppress

from sidelight.links.pairings import PORT
from sidelight_sim.chip import Chip

_EBADF, _EAGAIN, _ENFILE, _ECONNRESET, _EADDRINUSE, _ENOTCONN = 9, 11, 23, 104, 112, 128
_MOST_SOCKETS = 10
_LARGEST_WRITE = 536  # lwIP may take only a part
_CALL_SECONDS = 100e-6


class Socket:
    _chip: Chip
    _open: list["Socket"]

    def __init__(self) -> None:
        if len(self._open) == _MOST_SOCKETS:
            raise OSError(_ENFILE, "no socket is free")
        self._open.append(self)
        self._port = 0
        self._listening = False
        self._blocking = True  # also when accepted from a socket that is not
        self._far: socket.socket | None = None

    def setsockopt(self, level: int, option: int, value: int) -> None:
        known = ((Lwip.SOL_SOCKET, Lwip.SO_REUSEADDR), (Lwip.IPPROTO_TCP, Lwip.TCP_NODELAY))
        if (level, option) not in known:
            raise ValueError("that option is not simulated")

    def setblocking(self, blocking: bool) -> None:
        self._blocking = blocking

    def bind(self, address: tuple[str, int]) -> None:
        if any(other._port == address[1] for other in self._open):
            raise OSError(_EADDRINUSE, "taken")
        self._port = address[1]

    def listen(self, backlog: int = 2) -> None:
        self._listening = True

    def take_peer(self) -> "Socket":
        """The stand-in makes `accept` of this."""
        online = self._begin()
        air = self._chip.air
        far = air.router.next_peer() if online and self._listening else None
        if far is None:
            raise OSError(_EAGAIN, "nobody")
        air.peers.append(far)
        if self._port != PORT:
            far.close()
            raise OSError(_EAGAIN, "nobody")
        accepted = type(self)()
        accepted._far = far
        return accepted

    def read(self, count: int) -> bytes | None:
        if not (far := self._connection()):
            return None
        try:
            data = far.recv(count)
        except BlockingIOError:
            return None
        except OSError:
            raise OSError(_ECONNRESET, "reset") from None
        return data and (self._chip.air.carry(data, False, self) or None)

    def write(self, data: bytearray) -> int:
        taken = bytes(data[:_LARGEST_WRITE])
        if far := self._connection():
            try:
                far.sendall(self._chip.air.carry(taken, True, self))
            except OSError:
                raise OSError(_ECONNRESET, "reset") from None
        return len(taken)

    def close(self) -> None:
        with suppress(ValueError):
            self._open.remove(self)
        air = self._chip.air
        if self._far in air.peers and air.station and air.station.connected:
            air.peers.pop(air.peers.index(self._far)).close()

    def _connection(self) -> socket.socket | None:
        """None while the network is away, which a socket is not told."""
        online = self._begin()
        if not self._far:
            raise OSError(_ENOTCONN, "not connected")
        return self._far if online else None

    def _begin(self) -> bool:
        chip = self._chip
        if self not in self._open:
            raise OSError(_EBADF, "closed")
        if self._blocking:
            chip.faults.append("A blocking socket would freeze the board.")
        chip.spend(_CALL_SECONDS)
        return bool(chip.air.station and chip.air.station.connected)


class Lwip:
    SOL_SOCKET, SO_REUSEADDR, IPPROTO_TCP, TCP_NODELAY = 0xFFF, 4, 6, 1

    def __init__(self, chip: Chip) -> None:
        self.Socket = type("Socket", (Socket,), {"_chip": chip, "_open": []})
