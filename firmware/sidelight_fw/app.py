"""The board's one loop: read the relay, poll the inputs, repaint."""

import gc
import sys
import time
from binascii import hexlify

import machine

from sidelight_fw import drop_constructors, storage, unload, wire
from sidelight_fw.gestures import Gestures
from sidelight_fw.hardware import Hardware
from sidelight_fw.links import open_connection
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
        self._connection = open_connection(self._hello)
        self._view_id: object = None  # the "at" of the view on the panel
        self._ticks = time.ticks_ms()
        self._now = self._health_at = 0
        self._garbage = GARBAGE_BYTES
        self._open_screen()
        hardware = self._hardware
        drop_constructors(self, self._signals, self._gestures, hardware)
        drop_constructors(hardware.display, hardware.touch, hardware.buttons)

    def run(self) -> None:
        while True:
            self._advance_clock()
            for kind, payload in self._connection.poll(self._now):
                self._handle(kind, payload)
            self._poll_input()
            self._paint()
            self._check_health()
            self._connection.flush(self._now)
            self._connection.link.wait(2 if self._refresher.busy else _POLL_MS)

    def show_crash(self, error: Exception) -> None:
        self.stop()
        del self._connection, self._gestures, self._relay  # the fault may be a full heap
        self._open_screen()
        lines = [type(error).__name__, str(error)[:120], "Restarting…"]
        view = {"shape": "notice", "state": _FAILED, "title": "Crashed", "lines": lines}
        while not self._refresher.step(view, Local(), 80, self._now):
            time.sleep_ms(5)

    def stop(self) -> None:
        if self._refresher:
            self._refresher.stop()
        self._signals.stop()

    def _open_screen(self) -> None:
        self._refresher: Any = None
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
        name = "paper_refresh" if self.paper else "lcd_refresh"
        module = getattr(__import__("sidelight_fw." + name), name)
        self._refresher = module.Refresher(self._hardware, self._screen)
        self._refresher.wake(self._now)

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

    def _handle(self, kind: str, payload: "Any") -> None:
        self._relay.take(kind, payload, self._now)
        if kind == "view":
            self._refresher.wake(self._now)
        elif kind == "settings":
            self._configure(payload)
        elif kind == "glyph":
            self._screen.add_glyph(payload)
            self._refresher.invalidate()
        elif kind == "tone":
            self._signals.play(payload)
        elif kind == "update":
            from sidelight_fw.updater import apply_update  # which unloads itself

            self._connection.send("updated", apply_update(self._slot, payload))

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
        self._refresher.wake(self._now)
        if any(key not in ("brightness", "enrolment") for key in changed):
            self._refresher.stop()
            self._hardware.configure(settings)
            self._open_screen()
        if "rotation" in changed:  # the view was fitted to the old shape
            self._relay = RelayState()
            self._connection.flush(self._now)
            self._connection.reconnect()

    def _poll_input(self) -> None:
        refresher, gestures, touch = self._refresher, self._gestures, self._hardware.touch
        if "cross" in refresher.view and touch and hasattr(touch, "read_raw"):
            raw = touch.read_raw()
            if raw:
                self._connection.send("raw", [self._view_id, raw[0], raw[1]])
            return
        point = touch.read() if touch else None
        action = gestures.update(
            point, self._hardware.buttons.read(), not refresher.busy, self._now
        )
        if gestures.down:
            if refresher.asleep or not self._connection.connected:
                gestures.cancel()
            refresher.wake(self._now)
        if action:
            self._connection.send("act", [self._view_id, action])
            self._connection.flush(self._now)

    def _paint(self) -> None:
        refresher, gestures, local, now = self._refresher, self._gestures, self._local, self._now
        view = self._relay.view
        if self.paper and self._relay.waiting and now < _PAPER_WAITS_MS:
            return
        local.clock = self._relay.clock(now)
        local.banner = self._relay.banner(not self.paper, now)
        local.pressed, local.focus, local.hold = gestures.pressed, gestures.focus, gestures.hold
        if self._connection.connected:
            local.link = self._connection.link.name
        else:
            local.link, self._relay.cut_off = None, True
            self._screen.forget_asked()
            self._health_at = min(self._health_at, now + 1000)
        fresh = local.banner is None
        if fresh and (view.get("live") or view.get("toast")):
            refresher.wake(now)
        # E-paper is too slow to show a press, so its LED does.
        color = 7 if self.paper and gestures.down else view.get("led", 0) if fresh else 0
        self._signals.step(color, now)
        if gestures.in_use(now) and refresher.view and view.get("at") == self._view_id:
            view = refresher.view  # rows do not move under a finger
        if refresher.step(view, local, self._settings.get("brightness", 80), now):
            self._painted()

    def _painted(self) -> None:
        self._advance_clock()
        view_id = self._refresher.view.get("at")
        self._gestures.set_targets(self._screen.targets, view_id != self._view_id, self._now)
        if view_id != self._view_id:
            self._view_id = view_id
            self._connection.send("shown", [view_id])
            self._collect()
        missing = self._screen.missing_glyphs() if self._connection.connected else None
        if missing:
            self._connection.send("need", missing)

    def _check_health(self) -> None:
        if self._now >= self._health_at and self._connection.connected:
            self._health_at = self._now + _HEALTH_EVERY_MS
            self._local.battery = self._hardware.battery_percent()
            self._connection.send(
                "health", {"heap": self._collect(), "battery": self._local.battery}
            )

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
    """Run until Ctrl-C. Any other exception is shown on the panel, then the board restarts."""
    app = None
    try:
        app = App(slot)
        app.run()
    except Exception as error:
        sys.print_exception(error)
        try:
            if app:
                app.show_crash(error)
        except Exception as second:  # the panel itself may be what failed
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
