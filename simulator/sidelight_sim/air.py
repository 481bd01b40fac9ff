"""What a simulated board's radios find around them. Its WiFi is real TCP, on loopback."""

import socket
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sidelight_sim.modules.bluetooth import Nimble
    from sidelight_sim.modules.network import Station

# Hears each run of bytes as it was sent, whether the board sent it, and on which connection.
Listener = Callable[[bytes, bool, object], None]


class Router:
    """An access point. A loopback port stands for the address that it gives the board."""

    def __init__(self) -> None:
        self.ssid, self.password = "Simulated", "correct horse"
        self.gigahertz = 2.4
        self.hidden = False
        self.on = True
        self.starts = 0  # no association outlives a change of this
        self._door: socket.socket | None = None

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self._opened().getsockname()[1]}"

    def switch(self, on: bool) -> None:
        self.on = on
        self.starts += 1

    def give_new_address(self) -> None:
        old, self._door = self._door, None
        self._opened()
        self.starts += 1
        if old:
            old.close()

    def next_peer(self) -> socket.socket | None:
        """Until the board takes them, peers hear nothing."""
        with suppress(OSError):
            peer, _ = self._opened().accept()
            peer.setblocking(False)
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return peer
        return None

    def close(self) -> None:
        if self._door:
            self._door.close()

    def _opened(self) -> socket.socket:
        if not self._door:
            self._door = socket.create_server(("127.0.0.1", 0))
            self._door.setblocking(False)
        return self._door


class Air:
    """`alter` may change each run of bytes on either radio, given whether the board sent it."""

    def __init__(self) -> None:
        self.router = Router()
        self.alter: Callable[[bytes, bool], bytes] = lambda data, from_board: data
        self.listeners: list[Listener] = []
        self.station: Station | None = None  # once WiFi has been started
        self.nimble: Nimble | None = None  # while Bluetooth is on
        self.peers: list[socket.socket] = []  # the far ends of the board's TCP connections

    @property
    def is_in_use(self) -> bool:
        return bool(self.station or self.nimble)

    def carry(self, data: bytes, from_board: bool, connection: object) -> bytes:
        for listener in self.listeners:
            listener(data, from_board, connection)
        return self.alter(data, from_board)

    def reset(self, hard: bool) -> None:
        """A soft reset closes sockets and stops Bluetooth, but stays on the network."""
        if self.nimble:
            self.nimble.stop()
        if hard:
            self.station = None  # its peers learn of it only when the board is back
        elif self.station:
            self.close_peers()

    def close_peers(self) -> None:
        while self.peers:
            self.peers.pop().close()

    def close(self) -> None:
        self.reset(hard=True)
        self.close_peers()
        self.router.close()
