"""The Nordic UART service, with each connection wrapped as a non-blocking socket."""

import bluetooth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CONNECTED, _DISCONNECTED, _WRITTEN = 1, 2, 3
_MTU_AGREED = 21
_WRITABLE, _NOTIFIES = 0x0C, 0x10
_MTU = 247  # which fills one packet on the air
_LONGEST_UNREAD = 1024
_ADVERTISE_EVERY_US = 100_000


def _uuid(number: int) -> "Any":
    return bluetooth.UUID(f"6E40000{number}-B5A3-F393-E0A9-E50E24DCCA9E")


class _Stream:
    def __init__(self, ble: "Any", handle: int, outlet: "Any") -> None:
        self._ble, self._handle, self._outlet = ble, handle, outlet
        self.unread = b""
        self.mtu = 23
        self.open = True

    def read(self, count: int) -> "bytes | None":
        # MicroPython changes threads only at a jump, so the handler cannot come between these.
        data, self.unread = self.unread[:count], self.unread[count:]
        return (data or None) if self.open else b""

    def write(self, data: bytes) -> int:
        sent = 0
        try:
            while self.open and sent < len(data):
                piece = data[sent : sent + self.mtu - 3]
                self._ble.gatts_notify(self._handle, self._outlet, piece)
                sent += len(piece)
        except OSError:  # the stack's buffers are full for now
            pass
        return sent

    def close(self) -> None:
        if self.open:  # or else its handle may be another's by now
            self._ble.gap_disconnect(self._handle)


class Radio:
    name = "ble"

    def __init__(self, pairing: "dict[str, Any]") -> None:
        self._name = pairing["name"].encode()
        self._connections: dict[int, _Stream] = {}
        self._arrivals: list[_Stream] = []
        self._advertising = False
        self._ble: Any = bluetooth.BLE()
        ble = self._ble
        ble.active(True)
        ble.config(gap_name=self._name, mtu=_MTU)
        service = (_uuid(1), ((_uuid(2), _WRITABLE), (_uuid(3), _NOTIFIES)))
        self._inlet, self._outlet = ble.gatts_register_services((service,))[0]
        ble.gatts_set_buffer(self._inlet, _MTU, True)  # it would silently keep 20 bytes
        ble.irq(self._on_event)

    def accept(self, now: int) -> "Any":
        # A connection ends advertising, and a stranger's must not hide the display.
        if not self._advertising:
            self._advertising = True
            try:
                self._ble.gap_advertise(
                    _ADVERTISE_EVERY_US,
                    b"\x02\x01\x06\x11\x07" + bytes(_uuid(1)),
                    resp_data=bytes([len(self._name) + 1, 9]) + self._name,
                )
            except OSError:  # no connection is free yet
                self._advertising = False
        return self._arrivals.pop(0) if self._arrivals else None

    def _on_event(self, event: int, data: "Any") -> None:
        """Runs on the stack's own thread."""
        connections = self._connections
        if event == _DISCONNECTED:
            self._advertising = False
            if data[0] in connections:
                connections.pop(data[0]).open = False
        elif event in (_CONNECTED, _WRITTEN, _MTU_AGREED):
            handle = data[0]
            if handle not in connections:  # ESP-IDF may tell of the MTU before the connection
                connections[handle] = _Stream(self._ble, handle, self._outlet)
                self._arrivals.append(connections[handle])
            connection = connections[handle]
            if event == _CONNECTED:
                self._advertising = False
            elif event == _MTU_AGREED:
                connection.mtu = data[1]
            else:
                written = self._ble.gatts_read(self._inlet)
                if len(connection.unread) < _LONGEST_UNREAD:
                    connection.unread += written
