"""`bluetooth`, after extmod/nimble/modbluetooth_nimble.c: a peripheral, with its silent limits."""

import uuid
from collections import deque
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from sidelight_sim.chip import Chip

WRITE_WITHOUT_RESPONSE, WRITE, NOTIFY = 0x04, 0x08, 0x10
SMALLEST_MTU = 23
_ENOMEM, _ENODEV, _EINVAL, _ENOTCONN = 12, 19, 22, 128
_CONNECTED, _DISCONNECTED, _WRITTEN, _MTU_AGREED = 1, 2, 3, 21
_MOST_CONNECTIONS = 3
_ADVERTISEMENT_BYTES = 31
_DEFAULT_BUFFER = 20
_PACKET_BUFFERS = 12
_PACKET_SECONDS = 0.004  # four to a connection event
_NAME, _SERVICES = 0x09, 0x07


class Characteristic(NamedTuple):
    service: str
    uuid: str
    flags: int


class Advertisement(NamedTuple):
    name: str
    services: list[str]


class Central:
    """A computer's end of one connection. Its callbacks may come on any thread."""

    def __init__(self, nimble: "Nimble", handle: int, mtu: int) -> None:
        self.handle, self.mtu = handle, mtu
        self.on_notification: Callable[[int, bytes], object] = lambda handle, data: None
        self.on_disconnection: Callable[[], object] = lambda: None
        self._nimble = nimble

    @property
    def connected(self) -> bool:
        return self._nimble.centrals.get(self.handle) is self

    def write(self, handle: int, data: bytes) -> None:
        if self.connected and (data := self._nimble.air.carry(data, False, self)):
            self._nimble.events.append((_WRITTEN, self.handle, handle, data))

    def disconnect(self) -> None:
        # The board's thread and the computer's may both come here; only one gets it.
        central = self._nimble.centrals.pop(self.handle, None) if self.connected else None
        if central:
            self._nimble.events.append((_DISCONNECTED, self.handle, 0, b""))
            self.on_disconnection()


class Nimble:
    """The stack as others find it on the air."""

    def __init__(self, chip: Chip) -> None:
        self.air = chip.air
        self.mtu = 256
        self.advertisement: Advertisement | None = None
        self.characteristics: dict[int, Characteristic] = {}
        self.centrals: dict[int, Central] = {}
        self.events: deque[tuple[int, int, int, bytes]] = deque(maxlen=4096)

    def connect(self, mtu: int) -> Central | None:
        if not self.advertisement:
            return None
        self.advertisement = None
        handle = next(number for number in count() if number not in self.centrals)
        central = self.centrals[handle] = Central(self, handle, min(mtu, self.mtu))
        if mtu > SMALLEST_MTU:  # first, as ESP-IDF may have it
            self.events.append((_MTU_AGREED, handle, central.mtu, b""))
        self.events.append((_CONNECTED, handle, 0, b""))
        return central

    def stop(self) -> None:
        self.air.nimble = self.advertisement = None
        for central in list(self.centrals.values()):
            central.disconnect()


class Ble:
    _chip: Chip

    def __init__(self) -> None:
        self._values: dict[int, bytes] = {}
        self._buffers: dict[int, tuple[int, bool]] = {}  # size, and whether writes add up
        self._sent_by = 0.0  # when the notifications so far will have left

    def active(self, *wish: object) -> bool:
        air = self._chip.air
        if wish and air.nimble:
            air.nimble.stop()
        if wish and wish[0]:
            if air.station and not self._chip.has_psram:  # WiFi never gives its memory back
                raise OSError(_ENOMEM, "no memory")
            air.nimble = Nimble(self._chip)
        return air.nimble is not None

    def config(self, *, gap_name: bytes | str = b"", mtu: int | None = None) -> None:
        nimble = self._running()
        if len(gap_name) > _ADVERTISEMENT_BYTES or not SMALLEST_MTU <= (mtu or 256) <= 527:
            raise OSError(_EINVAL, "out of range")
        nimble.mtu = mtu or nimble.mtu

    def gatts_register_services(self, services: Any) -> tuple[list[int], ...]:
        nimble, handles = self._running(), count(16, 3)
        nimble.characteristics = {
            next(handles): Characteristic(_text(service), _text(name), flags)
            for service, characteristics in services
            for name, flags in characteristics
        }
        found = nimble.characteristics.items()
        return tuple(
            [handle for handle, entry in found if entry.service == _text(service)]
            for service, _ in services
        )

    def gatts_set_buffer(self, handle: int, size: int, append: bool = False) -> None:
        if handle not in self._running().characteristics:
            raise OSError(_EINVAL, "no such handle")
        self._buffers[handle] = (size, append)

    def gatts_read(self, handle: int) -> bytes:
        _, append = self._buffers.get(handle, (0, False))
        return self._values.pop(handle, b"") if append else self._values.get(handle, b"")

    def gatts_notify(self, connection: int, handle: int, data: bytearray) -> None:
        nimble, now = self._running(), self._chip.now
        if not (central := nimble.centrals.get(connection)):
            raise OSError(_ENOTCONN, "not connected")
        if self._sent_by - now >= _PACKET_BUFFERS * _PACKET_SECONDS:
            raise OSError(_ENOMEM, "no buffer")
        self._sent_by = max(self._sent_by, now) + _PACKET_SECONDS
        if arrived := nimble.air.carry(bytes(data[: central.mtu - 3]), True, central):
            central.on_notification(handle, arrived)

    def gap_advertise(self, interval_us: int, data: bytearray, *, resp_data: bytes = b"") -> None:
        nimble = self._running()
        if max(len(data), len(resp_data)) > _ADVERTISEMENT_BYTES or interval_us < 20_000:
            raise OSError(_EINVAL, "out of range")
        if len(nimble.centrals) == _MOST_CONNECTIONS:
            raise OSError(_ENOMEM, "no connection is free")
        fields = _fields(bytes(data)) | _fields(resp_data)
        services = [_text(fields[_SERVICES])] if _SERVICES in fields else []
        nimble.advertisement = Advertisement(fields.get(_NAME, b"").decode(), services)

    def gap_disconnect(self, connection: int) -> bool:
        if central := self._running().centrals.get(connection):
            central.disconnect()
        return central is not None

    def next_event(self) -> tuple[int, int, int] | None:
        """For the stand-in, which calls the handler."""
        nimble = self._chip.air.nimble
        if not nimble or not nimble.events:
            return None
        event, connection, detail, data = nimble.events.popleft()
        if event == _WRITTEN:
            size, append = self._buffers.get(detail, (_DEFAULT_BUFFER, False))
            before = self._values.get(detail, b"") if append else b""
            self._values[detail] = (before + data)[:size]
        return event, connection, detail

    def _running(self) -> Nimble:
        if not self._chip.air.nimble:
            raise OSError(_ENODEV, "not active")
        return self._chip.air.nimble


class Bluetooth:
    def __init__(self, chip: Chip) -> None:
        self.BLE = type("BLE", (Ble,), {"_chip": chip})

    def UUID(self, text: str) -> bytes:
        """As a board's reads through the buffer protocol: last byte first."""
        return uuid.UUID(text).bytes[::-1]


def _text(backwards: bytes) -> str:
    return str(uuid.UUID(bytes=backwards[::-1]))


def _fields(payload: bytes) -> dict[int, bytes]:
    fields = {}
    while payload:
        if not 0 < payload[0] < len(payload):
            raise ValueError("no computer would understand this advertisement")
        fields[payload[1]], payload = payload[2 : payload[0] + 1], payload[payload[0] + 1 :]
    return fields
