"""`network`, after ports/esp32/network_wlan.c: a station, and why it fails to join."""

import math

from sidelight_sim.chip import Chip

_JOIN_SECONDS = 1.0
_SCAN_SECONDS = 2.0
_LONGEST_HOSTNAME = 32
_IDLE, _CONNECTING, _GOT_IP = 1000, 1001, 1010
# ESP-IDF's reasons for a disconnection. WPA2 tells of a wrong password only by a timeout.
_LEFT, _HANDSHAKE_TIMEOUT, _BEACON_TIMEOUT, _NO_AP_FOUND, _WRONG_SECURITY = 8, 15, 200, 201, 210
_OPEN, _WPA2 = 0, 3


class Station:
    """The driver's state, which lasts until a hard reset."""

    def __init__(self, chip: Chip) -> None:
        self.active = False
        self.credentials: tuple[str, str] | None = None  # while it is asked to connect
        self.retries: float = math.inf
        self.reason = 0
        self.attempt_ends: float | None = None
        self._chip = chip
        self._joined: int | None = None  # which start of the router

    @property
    def connected(self) -> bool:
        router, now = self._chip.air.router, self._chip.now
        if self._joined not in (None, router.starts):
            self._fail(_BEACON_TIMEOUT)
        if self.attempt_ends is not None and now >= self.attempt_ends:
            self._end_attempt()
        return self._joined is not None

    def try_to_join(self) -> None:
        self.attempt_ends = self._chip.now + _JOIN_SECONDS

    def leave(self) -> None:
        if self.connected:
            self.reason = _LEFT
        self.credentials = self.attempt_ends = self._joined = None

    def _end_attempt(self) -> None:
        air = self._chip.air
        router, (ssid, password) = air.router, self.credentials or ("", "")
        if not router.on or router.gigahertz != 2.4 or ssid != router.ssid:
            self._fail(_NO_AP_FOUND)
        elif password != router.password:
            self._fail(_HANDSHAKE_TIMEOUT if password and router.password else _WRONG_SECURITY)
        else:
            self._joined, self.reason, self.attempt_ends = router.starts, 0, None
            air.close_peers()
            while peer := router.next_peer():  # who connected while it was away
                peer.close()

    def _fail(self, reason: int) -> None:
        self._joined, self.reason, self.attempt_ends = None, reason, None
        if self.retries > 0:
            self.retries -= 1
            self.try_to_join()


class Wlan:
    PM_NONE, PM_PERFORMANCE, PM_POWERSAVE = range(3)
    _chip: Chip

    def __init__(self) -> None:
        air = self._chip.air
        if air.nimble and not self._chip.has_psram:
            raise OSError("WiFi Out of Memory")
        self._station = air.station = air.station or Station(self._chip)

    def active(self, *wish: object) -> bool:
        if wish:
            self._station.active = bool(wish[0])
            if not wish[0]:
                self._station.leave()
        return self._station.active

    def config(self, *, reconnects: int | None = None, pm: int = PM_PERFORMANCE) -> None:
        if self._station.attempt_ends is not None:
            raise OSError("Wifi Internal State Error")
        if reconnects is not None:
            self._station.retries = math.inf if reconnects < 0 else reconnects

    def connect(self, ssid: str, key: str = "") -> None:
        station = self._started()
        if station.connected or station.attempt_ends is not None:
            raise OSError("Wifi Internal Error")
        station.credentials = (ssid, key)
        station.try_to_join()

    def disconnect(self) -> None:
        self._started().leave()

    def isconnected(self) -> bool:
        return self._station.connected

    def status(self) -> int:
        station = self._station
        if station.connected:
            return _GOT_IP
        if station.reason in (_NO_AP_FOUND, _WRONG_SECURITY):
            return station.reason  # even while it tries again
        if station.reason == _LEFT:
            return _IDLE
        return _CONNECTING if station.attempt_ends is not None else station.reason or _IDLE

    def ipconfig(self, name: str) -> tuple[str, str]:
        if name != "addr4":
            raise ValueError("unexpected key")
        return ("127.0.0.1", "255.0.0.0") if self._station.connected else ("0.0.0.0", "0.0.0.0")

    def heard(self) -> list[tuple[str, int, int, int, bool]]:
        """The stand-in makes `scan` of this."""
        if not self._station.active:
            raise OSError("STA must be active")
        router = self._chip.air.router
        if self._station.attempt_ends is not None:
            return []
        self._chip.spend(_SCAN_SECONDS)
        name, security = "" if router.hidden else router.ssid, _WPA2 if router.password else _OPEN
        return [(name, 6, -50, security, False)] * (router.on and router.gigahertz == 2.4)

    def _started(self) -> Station:
        if not self._station.active:
            raise OSError("Wifi Not Started")
        return self._station


class Network:
    def __init__(self, chip: Chip) -> None:
        self.WLAN = type("WLAN", (Wlan,), {"_chip": chip})

    def hostname(self, name: str) -> None:
        if len(name.encode()) > _LONGEST_HOSTNAME:
            raise ValueError
