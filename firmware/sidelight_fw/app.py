"""The board's one loop: listen to the relay, feel for input, keep the glass true."""

import gc
import sys
import time
from binascii import hexlify

import machine

from sidelight_fw import drop_constructors, storage, unload, wire
from sidelight_fw.caller import open_caller
from sidelight_fw.gestures import Gestures
from sidelight_fw.hardware import Hardware
from sidelight_fw.relay_state import RelayState
from sidelight_fw.screen import Screen
from sidelight_fw.signals import Signals
from sidelight_layouts.capacity import capacity
from sidelight_layouts.local import Local
from sidelight_layouts.panel import Panel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FAILED = 1
_POLL_MS = 20
GARBAGE_BYTES, _LEAST_GARBAGE_BYTES = 16_384, 1536  # between collections
_GAP_BYTES = 7168
_HEALTH_EVERY_MS = 60_000
_PAPER_WAITS_MS = 2500  # at start, for a relay, which would cost a second refresh


class App:
    def __init__(self, slot: str) -> None:
        self._slot = slot
        board = storage.load(slot + "/board.json")
        self._settings = storage.load(storage.SETTINGS)
        self._hardware = Hardware(board, self._settings)
        self._board = {key: board[key] for key in ("id", "kind", "dpi", "round")}
        self._firmware = storage.load(slot + "/firmware.json")
        self.paper = board["kind"] == "epaper"
        self._signals = Signals(self._hardware)
        self._gestures = Gestures(self._hardware.buttons.count, self.paper)
        self._relay = RelayState()
        self._local = Local()
        self._caller = open_caller(self._hello)
        self._card: object = None  # the "at" of the view on the glass
        self._ticks = time.ticks_ms()
        self._now = self._health_at = 0
        self._garbage = GARBAGE_BYTES
        self._open_glass()
        hardware = self._hardware
        drop_constructors(self, self._signals, self._gestures, hardware)
        drop_constructors(hardware.display, hardware.touch, hardware.buttons)

    def run(self) -> None:
        while True:
            self._advance_clock()
            for kind, payload in self._caller.poll(self._now):
                self._take(kind, payload)
            self._feel()
            self._paint()
            self._check_health()
            self._caller.speak(self._now)
            self._caller.link.wait(2 if self._glass.busy else _POLL_MS)

    def show_crash(self, error: Exception) -> None:
        self.stop()
        del self._caller, self._gestures, self._relay  # the fault may be a full heap
        self._open_glass()
        lines = [type(error).__name__, str(error)[:120], "Restarting…"]
        view = {"shape": "notice", "state": _FAILED, "title": "Crashed", "lines": lines}
        while not self._glass.step(view, Local(), 80, self._now):
            time.sleep_ms(5)

    def stop(self) -> None:
        if self._glass:
            self._glass.stop()
        self._signals.stop()

    def _open_glass(self) -> None:
        self._glass: Any = None
        self._screen: Any = None
        self._panel: Any = None
        gc.collect()  # there is no room for two
        display, board = self._hardware.display, self._board
        has_touch = self._hardware.touch is not None
        size = (display.width, display.height, board["dpi"], board["kind"])
        self._panel = Panel(*size, board["round"], has_touch, self._settings.get("theme"))
        unload("sidelight_layouts.style")
        unload("sidelight_layouts.theme")
        self._screen = Screen(display, self._panel)
        name = "paper_glass" if self.paper else "lit_glass"
        module = getattr(__import__("sidelight_fw." + name), name)
        self._glass = module.Glass(self._hardware, self._screen)
        self._glass.wake(self._now)

    def _advance_clock(self) -> None:
        """Count on from the ticks, so that nothing else need mind their wrapping."""
        ticks = time.ticks_ms()
        self._now += time.ticks_diff(ticks, self._ticks)
        self._ticks = ticks

    def _hello(self) -> "dict[str, Any]":
        return {
            "protocol": wire.PROTOCOL,
            "id": hexlify(machine.unique_id()).decode(),
            "board": self._board["id"],
            "kind": self._board["kind"],
            "size": [self._panel.width, self._panel.height],
            "firmware": self._firmware,
            "buzzer": self._hardware.has_buzzer,
            "enrolment": self._settings.get("enrolment"),
            "capacity": capacity(self._panel),
        }

    def _take(self, kind: str, payload: "Any") -> None:
        self._relay.take(kind, payload, self._now)
        if kind == "view":
            self._glass.wake(self._now)
        elif kind == "settings":
            self._configure(payload)
        elif kind == "glyph":
            self._screen.add_glyph(payload)
            self._glass.invalidate()
        elif kind == "tone":
            self._signals.play(payload)
        elif kind == "update":
            from sidelight_fw.updater import obey  # which unloads itself

            self._caller.send("updated", obey(self._slot, payload))

    def _configure(self, changes: "dict[str, Any]") -> None:
        settings = self._settings
        changed = [key for key in changes if changes[key] != settings.get(key)]
        if not changed:
            return
        for key in changed:
            if changes[key] is None:
                del settings[key]
            else:
                settings[key] = changes[key]
        try:
            storage.save(storage.SETTINGS, settings)
        except OSError as error:  # they still apply now, and the relay sends them again
            print("settings not saved:", error)
        self._glass.wake(self._now)
        if any(key not in ("brightness", "enrolment") for key in changed):
            self._glass.stop()
            self._hardware.configure(settings)
            self._open_glass()
        if "rotation" in changed:  # the view was worded for the old shape
            self._relay = RelayState()
            self._caller.speak(self._now)
            self._caller.hang_up()

    def _feel(self) -> None:
        glass, gestures, touch = self._glass, self._gestures, self._hardware.touch
        if "cross" in glass.view and touch and hasattr(touch, "read_raw"):
            raw = touch.read_raw()
            if raw:
                self._caller.send("raw", [self._card, raw[0], raw[1]])
            return
        point = touch.read() if touch else None
        action = gestures.update(point, self._hardware.buttons.read(), not glass.busy, self._now)
        if gestures.down:
            if glass.asleep or not self._caller.connected:
                gestures.cancel()
            glass.wake(self._now)
        if action:
            self._caller.send("act", [self._card, action])
            self._caller.speak(self._now)

    def _paint(self) -> None:
        glass, gestures, local, now = self._glass, self._gestures, self._local, self._now
        view = self._relay.view
        if self.paper and self._relay.waiting and now < _PAPER_WAITS_MS:
            return
        local.clock = self._relay.clock(now)
        local.banner = self._relay.banner(not self.paper, now)
        local.pressed, local.focus, local.hold = gestures.pressed, gestures.focus, gestures.hold
        if self._caller.connected:
            local.link = self._caller.link.name
        else:
            local.link, self._relay.cut_off = None, True
            self._screen.forget_asked()
            self._health_at = min(self._health_at, now + 1000)
        fresh = local.banner is None
        if fresh and (view.get("live") or view.get("toast")):
            glass.wake(now)
        # E-paper is too slow to show a press, so its LED does.
        color = 7 if self.paper and gestures.down else view.get("led", 0) if fresh else 0
        self._signals.step(color, now)
        if gestures.in_use(now) and glass.view and view.get("at") == self._card:
            view = glass.view  # rows do not move under a finger
        if glass.step(view, local, self._settings.get("brightness", 80), now):
            self._painted()

    def _painted(self) -> None:
        self._advance_clock()
        card = self._glass.view.get("at")
        self._gestures.see(self._screen.targets, card != self._card, self._now)
        if card != self._card:
            self._card = card
            self._caller.send("shown", [card])
            self._collect()
        missing = self._screen.missing_glyphs() if self._caller.connected else None
        if missing:
            self._caller.send("need", missing)

    def _check_health(self) -> None:
        if self._now >= self._health_at and self._caller.connected:
            self._health_at = self._now + _HEALTH_EVERY_MS
            self._local.battery = self._hardware.battery_percent()
            self._caller.send("health", {"heap": self._collect(), "battery": self._local.battery})

    def _collect(self) -> int:
        """Return the free heap. The less there has been, the sooner garbage is collected.

        What lasts would otherwise land wherever the garbage had got to, and break up the last gap.
        """
        gc.collect()
        free: int = gc.mem_free()
        self._garbage = max(_LEAST_GARBAGE_BYTES, min(self._garbage, free - _GAP_BYTES))
        gc.threshold(self._garbage)
        return free


def main(slot: str) -> None:
    """Run until Ctrl-C. Any other exception is shown on the glass, then the board restarts."""
    app = None
    try:
        app = App(slot)
        app.run()
    except Exception as error:
        sys.print_exception(error)
        try:
            if app:
                app.show_crash(error)
        except Exception as second:  # the glass itself may be what failed
            sys.print_exception(second)
        if app:
            app.stop()
        # A fault that repeats must not wear e-paper out.
        for _ in range(600 if app and app.paper else 40):
            time.sleep_ms(100)
        machine.reset()
    finally:
        if app:
            app.stop()
