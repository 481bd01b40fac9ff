"""When e-paper is refreshed, and how. The relay has already merged the fleet's changes."""

from sidelight_layouts.local import Local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sidelight_fw.hardware import Hardware
    from sidelight_fw.screen import Screen

_PARTIALS_BETWEEN_FULLS = 5
_MOST_PARTIALS = 8  # the slow flash of a full one is put off while it would hide a hold
# Just over a day, so that the relay's own daily view comes first and serves for both.
_LONGEST_REST_MS = (24 * 60 + 10) * 60_000


class Refresher:
    asleep = False

    def __init__(self, hardware: "Hardware", screen: "Screen") -> None:
        self._display = hardware.display
        self._screen = screen
        self._refresh: Iterator[object] | None = None
        self._coming: dict[str, Any] = {}
        self._painted: object = None
        self._partials = _MOST_PARTIALS
        self._full_at = 0
        self.view: dict[str, Any] = {}  # what is on the panel

    @property
    def busy(self) -> bool:
        return self._refresh is not None

    def wake(self, now: int) -> None:
        """E-paper is always readable."""

    def invalidate(self) -> None:
        self._painted = None

    def step(self, view: "dict[str, Any]", local: Local, brightness: int, now: int) -> bool:
        """Move a refresh along or start one, and say whether the panel has just caught up."""
        if self._refresh is not None:
            for _ in self._refresh:
                return False
            self._refresh = None
            self.view = self._coming
            return True
        hold = local.hold and (100 if local.hold == 100 else 50)
        facts = (local.focus, hold, local.banner)
        overdue = now - self._full_at > _LONGEST_REST_MS
        if view is self.view and facts == self._painted and not overdue:
            return False
        self._painted = facts
        self.view = self._coming = {}  # the old view's heap is needed
        still = _still_copy(local, hold)
        if not overdue and not self._screen.differs(view, still):
            self.view = view
            return True
        limit = _MOST_PARTIALS if hold else _PARTIALS_BETWEEN_FULLS
        # A picture that has stood for hours leaves a ghost that only a full refresh clears.
        full = self._partials >= limit or (not hold and now - self._full_at > _LONGEST_REST_MS // 4)
        self._partials = 0 if full else self._partials + 1
        if full:
            self._full_at = now
        self._coming = view
        self._refresh = self._display.refresh(lambda: self._screen.bands(view, still), full)
        return False

    def stop(self) -> None:
        self._refresh = None
        self._display.power_off()


def _still_copy(local: Local, hold: int) -> Local:
    """The driver may ask for the picture twice, and must get the same one."""
    still = Local()
    still.clock, still.focus, still.banner = local.clock, local.focus, local.banner
    still.link, still.battery = local.link, local.battery
    still.hold, still.pressed = hold, local.pressed if hold else None
    return still
