"""A simulated board for tests.

    with running_relay() as relay, simulated("cyd", micropython, relay=relay) as board:
        board.wait_for(lambda picture: has_color(picture, AMBER))
        board.tap("back")

Every wait fails at once on a firmware exception or a chip's complaint, and so does leaving the
block, unless `expect_problems` is set.
"""

import time
from contextlib import ExitStack, contextmanager

from sidelight.boards.catalogue import find_board
from sidelight_fw import wire
from sidelight_layouts.local import Local
from sidelight_layouts.panel import Panel
from sidelight_sim import wiretap
from sidelight_sim.device import TAP_SECONDS, Device
from sidelight_sim.hosts import on_desk, on_relay, wait_until_settled
from sidelight_sim.interpreter import HEAP_KB, Interpreter
from sidelight_sim.still import Still
from sidelight_sim.wireless import Decrypter, paired
from tests.support.radio import remember

PATIENCE = 60  # real seconds


@contextmanager
def running_relay(**options):
    """A real relay in a thread, as a RelayClient. `options` are those of `relay.app.Options`."""
    from sidelight.api.client import find_relay
    from sidelight.relay.app import Options, run_relay
    from sidelight.relay.background import in_background

    with in_background(lambda stop, ready: run_relay(Options(**options), stop, ready)):
        yield find_relay()


@contextmanager
def simulated(
    board="cyd",
    micropython=None,
    *,
    scene=None,
    desk=None,
    relay=None,
    link="usb",
    remembered=None,
    screen="deck",
    heap_kb=HEAP_KB,
    speed=1,
    expect_problems=False,
    **device_options,
):
    """Start a board (an id or a Board) on CPython, or on the MicroPython at that path.

    It is plugged into a `scene` by name, a `desk`, a `relay`, or else nothing, and then `port` is
    free for mpremote or pyserial. With no relay, `speed` may be far above 1. `device_options`
    are `root`, `settings`, `serial` and `over_socket`: see Device.

    With `link` "wifi" or "ble" it starts paired and unplugged, `wire` reads the radio with the key,
    and `air` is what surrounds it. `remembered` names it in the settings, with its key, as `pair`
    would, so that any relay dials it. BLE needs dbus-daemon.
    """
    board = find_board(board) if isinstance(board, str) else board
    device_options.setdefault("plugged", link == "usb")
    device = SimulatedBoard(board, Interpreter(micropython, heap_kb), **device_options)
    device.expect_problems = expect_problems
    device.set_speed(speed)
    if scene:
        from sidelight_sim.scenes import SceneDesk

        desk = SceneDesk(scene, answering=screen == "request")
    with ExitStack() as stack:
        pairing = None if link == "usb" else stack.enter_context(paired(device, link))
        if pairing:
            device.listen_by_radio(pairing)
        if remembered:
            remember(remembered, pairing, board)
        stack.enter_context(device)
        if desk:
            device.host = stack.enter_context(on_desk(device.port, desk, screen, pairing))
        elif relay:
            attached = None if remembered else pairing
            device.host = stack.enter_context(
                on_relay(device.port, lambda: relay, screen, attached)
            )
        yield device
        device.check()


def has_color(picture, color, within=12):
    """Whether any pixel is near an RGB colour; the panel keeps only 5 or 6 bits of each."""
    found = picture.getcolors(picture.width * picture.height)
    return any(
        all(abs(have - want) <= within for have, want in zip(rgb, color, strict=True))
        for _, rgb in found
    )


class Wiretap(wiretap.Wiretap):
    """One that keeps all that it hears."""

    def __init__(self):
        super().__init__()
        self.to_board = []  # every message, as (kind, payload)
        self.from_board = []
        self.console = b""  # all that the board has sent, noise and tracebacks included
        self.view = None  # as the relay's messages have made it

    def __call__(self, data, from_board):
        if from_board:
            self.console += data
        super().__call__(data, from_board)

    def on_connection(self, connection_id):
        super().on_connection(connection_id)
        self.view = None

    def on_message(self, kind, payload, from_board):
        (self.from_board if from_board else self.to_board).append((kind, payload))
        if kind == "view":
            self.view = payload
        elif kind == "set":
            self.view = wire.patched(self.view, payload)
        super().on_message(kind, payload, from_board)


class SimulatedBoard(Device):
    """A Device with waits, gestures and a wiretap."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.expect_problems = False
        self.host = None
        self.pairing = None
        self.wire = self.usb = Wiretap()
        self.serial = self.chip.uart  # counts bytes: received, sent, dropped
        self.listeners.append(self.usb)

    def listen_by_radio(self, pairing):
        self.pairing, self.wire = pairing, Wiretap()
        self.air.listeners.append(Decrypter(pairing.key, self.wire))

    def check(self):
        if self.host and self.host.error:
            raise self.host.error
        assert self.expect_problems or not self.problems, "\n".join(self.problems)
        assert self.expect_problems or not self.ran_short, "it recovered from a MemoryError"

    def wait_until(self, condition, what="the condition", timeout=PATIENCE):
        """Return the first true value of `condition()`."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            self.check()
            assert time.monotonic() < deadline, f"waited in vain for {what}; view: {self.view}"
            time.sleep(0.02)
        return value

    def wait_for(self, condition, what="the picture", timeout=PATIENCE):
        """Return the first whole picture, a PIL image, that satisfies `condition`."""

        def look():
            picture = self.still_picture()
            return picture if condition(picture) else None

        return self.wait_until(look, what, timeout)

    def wait_for_view(self, condition=lambda view: True, timeout=PATIENCE):
        """Return the first view that satisfies `condition`, once the board says it is shown."""

        def look():
            view = self.view
            return view if view and view["at"] == self.wire.shown and condition(view) else None

        return self.wait_until(look, "the view", timeout)

    def settle(self):
        """Return the picture, once the scene or relay has nothing to add to it."""
        wait_until_settled(self, self.host, self.check, PATIENCE)
        return self.still_picture()

    def pass_time(self, seconds):
        """Let this long go by on the board's clock, as before a tap that answers."""
        self._finish(self.do(lambda: None, seconds), seconds)

    @property
    def view(self):
        return self.wire.view

    @property
    def free_heap(self):
        """Bytes, by the board's last report. Only real MicroPython's means anything."""
        return self.wait_until(lambda: self.sent("health"), "its health")[-1]["heap"]

    @property
    def ran_short(self):
        """Whether it has had to give up a view for want of heap."""
        return b"short of heap" in self.usb.console

    def sent(self, wanted):
        """The payloads of the board's messages of this kind."""
        return [payload for kind, payload in self.wire.from_board if kind == wanted]

    @property
    def targets(self):
        """(x, y, width, height) by action, from laying out here the view that crossed the cable."""
        view, board, size = self.wait_for_view(), self.board, self.wire.hello["size"]
        still = Still(Panel(*size, board.dpi, board.kind, board.round, bool(board.touch)))
        still.screen.differs(view, Local())
        return {action: tuple(box) for *box, action in still.screen.targets}

    def tap(self, where, seconds=TAP_SECONDS):
        """Touch a point, or the middle of an action's target, and lift the finger."""
        if isinstance(where, str):
            x, y, width, height = self.targets[where]
            where = (x + width // 2, y + height // 2)
        with self.chip.lock:
            self.set_finger(where, seconds)
            over = self.set_finger(None)
        self._finish(over, seconds)

    def hold(self, where, seconds=1.3):
        self.tap(where, seconds)

    def press(self, role, seconds=TAP_SECONDS):
        """Press and release "next", "select" or "back"."""
        with self.chip.lock:
            self.set_button(role, True, seconds)
            over = self.set_button(role, False)
        self._finish(over, seconds)

    def _finish(self, step, seconds):
        self.wait_until(step.is_set, "the firmware to rest", PATIENCE + seconds)
