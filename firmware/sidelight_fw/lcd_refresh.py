"""When an LCD or LED matrix is painted, dimmed and put to sleep."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_fw.hardware import Hardware
    from sidelight_fw.screen import Screen
    from sidelight_layouts.local import Local

_DIM_AFTER_MS = 2 * 60_000
_SLEEP_AFTER_MS = 20 * 60_000


class Refresher:
    busy = False

    def __init__(self, hardware: "Hardware", screen: "Screen") -> None:
        self._hardware = hardware
        self._screen = screen
        self._level = 0
        self._awake_at = 0
        self._painted: object = None
        self.view: dict[str, Any] = {}  # what is on the panel
        self.asleep = False

    def wake(self, now: int) -> None:
        self._awake_at = now

    def invalidate(self) -> None:
        self._painted = None

    def step(self, view: "dict[str, Any]", local: "Local", brightness: int, now: int) -> bool:
        """Bring the panel up to date, and say whether it has just been painted."""
        idle = now - self._awake_at
        if idle > _SLEEP_AFTER_MS:
            self._sleep(True)
            return False
        self._sleep(False)
        facts = (local.clock, local.pressed, local.focus, local.hold, local.banner, local.link)
        paint = view is not self.view or facts != self._painted
        if paint:
            self.view, self._painted = view, facts  # first, so that the old view's heap is free
            self._screen.show(view, local)
        # Lit only after painting, since the panel's memory starts out as noise.
        self._light(max(1, brightness // 3) if idle > _DIM_AFTER_MS else brightness)
        return paint

    def stop(self) -> None:
        """Leave the panel awake, as the next refresher takes it to be."""
        self._sleep(False)

    def _sleep(self, asleep: bool) -> None:
        if asleep != self.asleep:
            self._light(0)
            self._hardware.display.sleep(asleep)
            self.asleep = asleep

    def _light(self, level: int) -> None:
        if level != self._level:
            self._hardware.set_brightness(level)
            self._level = level
