"""Stay on the network, and listen for the relay."""

import socket

import network

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PORT = 7447
_FIRST_TRY_MS = 8000
_LONGEST_TRY_MS = 32_000


class Radio:
    name = "wifi"

    def __init__(self, pairing: "dict[str, Any]") -> None:
        self._credentials = (pairing["ssid"], pairing["password"])
        self._retry_at, self._try_ms = 0, _FIRST_TRY_MS
        network.hostname(pairing["name"])
        self._wlan = wlan = network.WLAN()
        wlan.active(False)  # a soft reset leaves it as it was
        wlan.active(True)
        # The port's own retries never pause, and power saving delays every chunk by a beacon.
        wlan.config(reconnects=0, pm=wlan.PM_NONE)
        self._listener = listener = socket.socket()
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("0.0.0.0", _PORT))
        listener.listen(2)
        listener.setblocking(False)

    def accept(self, now: int) -> "Any":
        wlan = self._wlan
        try:
            if wlan.isconnected():
                self._retry_at, self._try_ms = now, _FIRST_TRY_MS
                stream = self._listener.accept()[0]
                stream.setblocking(False)
                stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return stream
            if now >= self._retry_at:
                self._retry_at = now + self._try_ms
                self._try_ms = min(2 * self._try_ms, _LONGEST_TRY_MS)
                wlan.disconnect()  # connecting is refused while an attempt is under way
                wlan.connect(*self._credentials)
        except (OSError, RuntimeError):  # mostly that nobody is connecting
            pass
        return None
