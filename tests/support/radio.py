"""Others on the air: who holds the key, who does not, and a computer that remembers a display."""

import socket
from contextlib import contextmanager

from sidelight.links.pairings import save_key
from sidelight.settings.store import update_settings


def remember(name, pairing, board):
    save_key(pairing)
    fields = {"id": pairing.id, "board": board.id, "radio": pairing.radio}
    fields["address"] = pairing.address
    update_settings({("displays", name, key): value for key, value in fields.items()})


def links_of(relay):
    return [display["link"] for display in relay.get("/v1/health")["displays"]]


def why_absent(relay):
    return " ".join(relay.get("/v1/health")["radios"].values())


def wait_for_new_call(board, cause):
    """Until the board has started a call after `cause()`, and shows that call's view."""
    call = board.wire.hello["call"]
    cause()
    board.wait_until(lambda: board.wire.hello["call"] != call, "a new call")
    board.wait_for_view()


@contextmanager
def stranger(board):
    """Another computer, connected to the simulated board."""
    other = _OnWifi(board) if board.pairing.radio == "wifi" else _OnBle(board)
    try:
        yield other
    finally:
        other.close()


class _OnWifi:
    def __init__(self, board):
        board.wait_until(lambda: _has_joined(board), "the network")
        self._socket = socket.create_connection(board.air.router.address.split(":"))
        self._socket.setblocking(False)
        self.send, self.close = self._socket.sendall, self._socket.close
        self.heard = b""

    @property
    def connected(self):
        try:
            while data := self._socket.recv(4096):
                self.heard += data
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False


def _has_joined(board):
    with board.chip.lock:
        return board.air.station and board.air.station.connected


class _OnBle:
    def __init__(self, board):
        air = board.air
        self._central = board.wait_until(lambda: air.nimble and air.nimble.connect(23), "an advert")
        self._central.on_notification = self._hear
        self._inlet = min(air.nimble.characteristics)
        self.close = self._central.disconnect
        self.heard = b""

    @property
    def connected(self):
        return self._central.connected

    def send(self, data):
        for start in range(0, len(data), 20):
            self._central.write(self._inlet, data[start : start + 20])

    def _hear(self, handle, data):
        self.heard += data
