"""The board's one loop: read the relay, poll the inputs, repaint."""

import sys
import time
from binascii import hexlify

import machine

from sidelight_fw import drop_constructors, storage, unload, wire
from sidelight_fw.gestures import Gestures
from sidelight_fw.hardware import Hardware
from sidelight_fw.links import open_connection, open_radio
from sidelight_fw.memory import Memory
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
_HEALTH_EVERY_MS = 60_000
# At start, a relay's view spares a paint of "Waiting for relay", which is slow on e-paper.
_LCD_WAITS_MS, _PAPER_WAITS_MS = 400, 2500
_MOST_RECOVERIES = 3  # from a full heap, with no new view shown in between


class App:
    def __init__(self, slot: str, started: int = 0) -> None:
        """`started` is the ticks at which the firmware began to load."""
        self._slot = slot
        board = storage.load(slot + "/board.json")
        self._settings = storage.load(storage.SETTINGS)
        self._hardware = hardware = Hardware(board, self._settings)
        self._board = {key: board[key] for key in ("id", "kind", "dpi", "round")}
        self._firmware = storage.load(slot + "/firmware.json")
        self.paper = board["kind"] == "epaper"
        self._signals = Signals(hardware)
        self._gestures = Gestures(hardware.buttons.count, self.paper)
        self._relay = RelayState()
        self._local = Local()
        self._local.battery = hardware.battery_percent()  # or e-paper would refresh again for it
        self._connection = open_connection(self._hello)
        self._view_id: object = None  # the "at" of the view on the panel
        self._gesture: tuple[str, str] | None = None  # made in mid-paint, and sent after it
        self._memory = Memory(bool(open_radio()))
        self._buffer = self._memory.paint_buffer()
        self._health_at: int | None = None  # until a relay's first view is shown
        self._now = self._polled_at = self._recoveries = 0
        self._paint_began = self._paint_ms = 0
        self._wait_until = _PAPER_WAITS_MS if self.paper else _LCD_WAITS_MS
        self._open_screen()
        drop_constructors(self, self._signals, self._gestures, self._memory, hardware)
        drop_constructors(hardware.display, hardware.touch, hardware.buttons)
        self._collect()
        self._screen.preload()
        self._ticks = time.ticks_ms()
        self._boot_ms = time.ticks_diff(self._ticks, started)

    def run(self) -> None:
        while True:
            try:
                self._step()
            except MemoryError:
                if self._recoveries == _MOST_RECOVERIES:
                    raise
                self._recover()
            self._connection.link.wait(2 if self._refresher.busy else _POLL_MS)

    def show_crash(self, error: Exception) -> None:
        self.stop()
        del self._connection, self._gestures, self._relay  # the fault may be a full heap
        self._open_screen(polls_input=False)
        lines = [type(error).__name__, str(error)[:120], "Restarting…"]
        view = {"shape": "notice", "state": _FAILED, "title": "Crashed", "lines": lines}
        while not self._refresher.step(view, Local(), 80, self._now):
            time.sleep_ms(5)

    def stop(self) -> None:
        if self._refresher:
            self._refresher.stop()
        self._signals.stop()

    def _step(self) -> None:
        self._advance_clock()
        for kind, payload in self._connection.poll(self._now):
            self._handle(kind, payload)
        # A contact begun on a view that is about to go would be cancelled with it.
        if self.paper or self._gestures.down or self._relay.view.get("at") == self._view_id:
            self._poll_input()
        try:
            self._paint()
        except MemoryError:
            print("no gap in the heap: painting again")
            self._refresher.stop()
            self._open_screen()
            self._paint()
        self._report_health()
        self._connection.flush(self._now)
        if self._memory.has_overgrown():  # MicroPython gives that back once nothing is in it
            raise MemoryError

    def _recover(self) -> None:
        """Give back all that can be built again, and have the relay send its view anew."""
        print("short of heap: reconnecting")
        self._recoveries += 1
        self._relay = RelayState()
        self._gestures.cancel()
        self._gestures.set_targets([])
        self._view_id = self._gesture = None
        self._refresher.stop()
        self._open_screen()
        self._connection.reconnect()
        self._wait_until = self._now + _PAPER_WAITS_MS

    def _open_screen(self, polls_input: bool = True) -> None:
        self._refresher: Any = None
        self._screen: Any = None
        self._panel: Any = None
        unload("sidelight_layouts.shapes.")  # and collect, as there is no room for two screens
        display, board = self._hardware.display, self._board
        has_touch = self._hardware.touch is not None
        size = (display.width, display.height, board["dpi"], board["kind"])
        self._panel = Panel(*size, board["round"], has_touch, self._settings.get("theme"))
        unload("sidelight_layouts.style")
        unload("sidelight_layouts.theme")
        poll = self._poll_in_paint if polls_input else lambda: None
        self._screen = Screen(display, self._panel, self._buffer, poll)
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
            "capacity": capacity(self._panel, self._hardware.buttons.has_select),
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
        elif kind == "health":
            self._health_at = 0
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
        touch = self._hardware.touch
        if "cross" in self._refresher.view and touch and hasattr(touch, "read_raw"):
            raw = touch.read_raw()
            if raw:
                self._connection.send("raw", [self._view_id, raw[0], raw[1]])
            return
        self._feed_gestures(touch.read() if touch else None, self._hardware.buttons.read())
        self._send_gesture()

    def _poll_in_paint(self) -> None:
        """A contact may begin on what is already drawn, unless it would answer."""
        refresher, gestures, touch = self._refresher, self._gestures, self._hardware.touch
        self._advance_clock()
        if self._now - self._polled_at < _POLL_MS or self.paper or "cross" in refresher.view:
            return
        point, buttons = touch.read() if touch else None, self._hardware.buttons.read()
        if not gestures.down and (point or buttons):
            if point and self._screen.is_painted(*point):
                gestures.set_targets(self._screen.targets, refresher.view.get("long", ()))
            elif point and refresher.view.get("at") != self._view_id:
                return  # it counts if the finger is still there once that spot is drawn
            if gestures.would_answer(point, buttons):
                return
        self._feed_gestures(point, buttons)

    def _feed_gestures(self, point: "tuple[int, int] | None", buttons: int) -> None:
        refresher, gestures = self._refresher, self._gestures
        self._polled_at = now = self._now
        self._gesture = gestures.update(point, buttons, not refresher.busy, now) or self._gesture
        if gestures.down:
            if refresher.asleep or not self._connection.connected:
                gestures.cancel()
            refresher.wake(now)

    def _send_gesture(self) -> None:
        if self._gesture:
            (kind, action), self._gesture = self._gesture, None
            self._connection.send(kind, [self._view_id, action])
            self._connection.flush(self._now)

    def _paint(self) -> None:
        refresher, gestures, local, now = self._refresher, self._gestures, self._local, self._now
        if self._relay.waiting and now < self._wait_until:
            return
        local.clock = self._relay.clock(now)
        local.pressed, local.focus, local.hold = gestures.pressed, gestures.focus, gestures.hold
        link = self._connection.link.name if self._connection.connected else None
        if link != local.link:  # USB can take over from a radio with no pause between them
            local.link = link
            self._screen.forget_asked()
        if not link:
            self._relay.lose_relay()
            self._health_at = None
        view, local.banner = self._relay.view, self._relay.banner(not self.paper, now)
        fresh = local.banner is None
        if fresh and (view.get("live") or view.get("toast")):
            refresher.wake(now)
        # E-paper is too slow to show a press, so its LED does.
        color = 7 if self.paper and gestures.down else view.get("led", 0) if fresh else 0
        self._signals.step(color, now)
        if gestures.in_use(now) and refresher.view and view.get("at") == self._view_id:
            view = refresher.view  # rows do not move under a finger
        elif view.get("at") != self._view_id and not refresher.busy:
            self._paint_began = now
            if not self.paper:  # whose old view stays until the refresh ends
                gestures.cancel()
                gestures.set_targets([])
        if refresher.step(view, local, self._settings.get("brightness", 80), now):
            self._painted()

    def _painted(self) -> None:
        self._advance_clock()
        gestures, view = self._gestures, self._refresher.view
        is_new = view.get("at") != self._view_id
        gestures.set_targets(self._screen.targets, view.get("long", ()))
        gestures.painted(is_new, self._now)
        missing = self._screen.missing_glyphs() if self._connection.connected else None
        if missing:  # before `shown`, so that the relay never takes stand-ins for the text
            self._connection.send("need", missing)
        if is_new:
            if self.paper:
                gestures.cancel()
            if not self._paint_ms:
                self._boot_ms += self._now - self._paint_began
            self._paint_ms = self._now - self._paint_began
            self._view_id, self._recoveries = view.get("at"), 0
            self._connection.send("shown", [self._view_id])
            self._health_at = self._health_at or 0
        if is_new or missing:
            self._collect()
        self._send_gesture()

    def _report_health(self) -> None:
        if self._health_at is not None and self._now >= self._health_at:
            self._health_at = self._now + _HEALTH_EVERY_MS
            self._local.battery = self._hardware.battery_percent()
            self._collect()
            memory = self._memory
            health = {
                "heap": memory.free,
                "heap_size": memory.size,
                "idf_free": memory.idf_free,
                "idf_largest": memory.idf_largest,
                "boot_ms": self._boot_ms,
                "paint_ms": self._paint_ms,
                "battery": self._local.battery,
            }
            self._connection.send("health", health)

    def _collect(self) -> None:
        memory = self._memory
        memory.collect()
        if not memory.can_cache and self._screen.can_cache:
            self._screen.drop_shapes()
            memory.collect()
        if not memory.can_cache:
            self._screen.drop_caches()
            memory.collect()
        self._screen.can_cache = memory.can_cache


def main(slot: str, started: int) -> None:
    """Run until Ctrl-C. Any other exception is shown on the panel, then the board restarts."""
    app = None
    try:
        app = App(slot, started)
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
