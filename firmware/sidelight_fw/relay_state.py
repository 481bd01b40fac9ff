"""What the relay last said, and what the board must say once it hears nothing."""

from sidelight_fw.wire import patched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STALE_AFTER_MS = 4000
_WAITING = {
    "shape": "notice",
    "state": None,
    "title": "Waiting for relay",
    "lines": ["On your computer, run", "sidelight"],
}


class RelayState:
    def __init__(self) -> None:
        self.view: dict[str, Any] = _WAITING
        self._zero = 0  # the board's milliseconds at the relay's stamp 0
        self._heard_at = 0
        self._said_goodbye = False
        self._time = self._date = ""  # when the view was last known to be true
        self._beat = ["", ""]
        self._cut_off = False  # until a new view comes, hearing a relay makes this one no fresher

    @property
    def waiting(self) -> bool:
        return self.view is _WAITING

    def take(self, kind: str, payload: "Any", now: int) -> None:
        if kind == "view":
            self.view = payload
            self._said_goodbye = self._cut_off = False
        elif kind == "set":
            self.view = patched(self.view, payload)
        elif kind == "bye":
            self._said_goodbye = True
        elif kind == "beat":
            self._beat = payload[2:4]
            zero = now - payload[0] * 1000 - payload[1]
            if abs(zero - self._zero) > 500:  # following the link's jitter would make ages stutter
                self._zero = zero
        if not self._cut_off:
            self._heard_at = now
            self._time, self._date = self._beat

    def lose_relay(self) -> None:
        self._cut_off = True
        if self.view["shape"] == "card":  # the test card says nothing that could be stale
            self.view = _WAITING

    def clock(self, now: int) -> int:
        return (now - self._zero) // 1000

    def banner(self, ticking: bool, now: int) -> "str | None":
        silent = now - self._heard_at
        # After a goodbye, a moment's grace covers a relay that is only restarting.
        if self.waiting or silent < (
            _STALE_AFTER_MS // 2 if self._said_goodbye else _STALE_AFTER_MS
        ):
            return None
        minutes = silent // 60_000
        if not ticking or minutes >= 12 * 60:
            return f"Offline since {self._date} {self._time}"
        age = f"{minutes}m" if minutes else f"{silent // 1000}s"
        return f"Stale since {self._time} · {age if minutes < 60 else str(minutes // 60) + 'h'}"
