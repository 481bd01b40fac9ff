"""The real firmware, chip models and relay in one thread, on a clock that never waits.

    with fast_board(monkeypatch, "trmnl") as board:
        board.plug_in()
        board.run(3600)

The relay gets its turn whenever the firmware waits for a byte, so hours pass in seconds and the
result does not depend on the machine's load.
"""

import asyncio
import gc
import importlib
import json
import operator
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import sidelight_fw
from sidelight.boards.bundle import board_json
from sidelight.boards.catalogue import find_board
from sidelight.frontends.board.connection import serve_connections
from sidelight.frontends.board.manager import DisplayManager
from sidelight.settings.schema import Settings
from sidelight_sim.circuit import Circuit
from sidelight_sim.modules.machine import Machine
from sidelight_sim.scenes import NOW
from sidelight_sim.standins import framebuf, neopixel
from tests.support.parts import Parts
from tests.support.simulated import Wiretap

_TURNS = 4  # of the relay's loop, for each wait of the board's: enough to pass a chunk along


class _Pause(BaseException):
    """Leaves the firmware's endless loop at a point from which it can be entered again."""


class AtOnce(ThreadPoolExecutor):
    def submit(self, work, *arguments):
        future = Future()
        future.set_result(work(*arguments))
        return future


class Cable:
    """A link to the relay, and to the board its console."""

    name, simulated = "usb", True

    def __init__(self):
        self.wire = Wiretap()
        self.to_board = bytearray()
        self.to_relay = None
        self.bytes_to_board = 0

    async def read(self):
        return await self.to_relay.get()

    async def write(self, data):
        self.wire(data, False)
        self.to_board += data
        self.bytes_to_board += len(data)

    def board_reads(self, buffer):
        count = min(len(buffer), len(self.to_board))
        buffer[:count] = self.to_board[:count]
        del self.to_board[:count]
        return count

    def board_writes(self, data):
        self.wire(bytes(data), True)
        if self.to_relay:
            self.to_relay.put_nowait(bytes(data))


class FastBoard:
    """`now` is seconds since it was switched on, at the scenes' time of day."""

    unique_id = b"SIM\0\0\1"

    def __init__(self, monkeypatch, board):
        self.board, self.circuit = board, Circuit(board)
        self.now = 0.0
        self.cable = Cable()
        self._until = self._stride = 0.0
        self._talk = None
        self._stand_in(monkeypatch)
        self.loop = asyncio.new_event_loop()
        self.loop.set_default_executor(AtOnce())
        parts = Parts(Settings())
        self.store, self.manager = parts.store, DisplayManager(parts.services)
        self.circuit.reset(self.now)
        self.circuit.rotation = board.rotation
        console = SimpleNamespace(readinto=self.cable.board_reads, write=self.cable.board_writes)
        stream = SimpleNamespace(buffer=console)
        importlib.import_module("sidelight_fw.usb").sys = SimpleNamespace(
            stdin=stream, stdout=stream
        )
        self.app = importlib.import_module("sidelight_fw.app").App("slot")

    def plug_in(self):
        self.cable.to_relay = asyncio.Queue()
        calls = serve_connections(self.cable, lambda call: self.manager.serve(call, "cable"))
        self._talk = self.loop.create_task(calls)

    def lose_relay(self):
        """It falls silent, without a goodbye."""
        self.cable.to_relay = None
        if self._talk:
            self._talk.cancel()
            self.loop.run_until_complete(asyncio.gather(self._talk, return_exceptions=True))
            self._talk = None

    def run(self, seconds, stride=0.02):
        """An idle board oversleeps to `stride`, which long runs can afford."""
        self._until, self._stride = self.now + seconds, stride
        with suppress(_Pause):
            self.app.run()
        if self._talk and self._talk.done():
            self._talk.result()
        self.circuit.busy(self.now)
        assert self.circuit.complaints == []

    def tap(self, point):
        self.circuit.touch(point)
        self.run(0.1)
        self.circuit.touch(None)
        self.run(0.6)

    def picture(self, **options):
        return self.circuit.picture(self.now, **options)

    @property
    def view(self):
        return self.cable.wire.view

    def spend(self, seconds):
        self.now += seconds

    def _poll(self, milliseconds):
        if milliseconds and not self.cable.to_board:
            if self.now >= self._until:
                raise _Pause
            for _ in range(_TURNS * bool(self._talk)):
                self.loop.stop()
                self.loop.run_forever()
            if not self.cable.to_board:
                is_idle = milliseconds >= 10
                self.now += max(milliseconds / 1000, self._stride if is_idle else 0.02)
        return [True] if self.cable.to_board else []

    def _stand_in(self, monkeypatch):
        machine = Machine(self)
        machine.Pin.__call__ = machine.Pin.value
        poller = SimpleNamespace(register=lambda *_: None, ipoll=self._poll)
        for name, value in {
            "time": lambda: NOW + self.now,
            "monotonic": lambda: 1000 + self.now,
            "ticks_ms": lambda: int(self.now * 1000),
            "ticks_diff": operator.sub,
            "sleep_ms": lambda milliseconds: self.spend(milliseconds / 1000),
        }.items():
            monkeypatch.setattr(time, name, value, raising=False)
        for name in ("collect", "mem_free", "mem_alloc", "threshold"):
            monkeypatch.setattr(gc, name, lambda *_: 0, raising=False)
        for name, module in {
            "machine": machine,
            "esp32": SimpleNamespace(HEAP_DATA=4, idf_heap_info=lambda _: []),
            "framebuf": framebuf,
            "neopixel": neopixel,
            "micropython": SimpleNamespace(const=lambda value: value),
        }.items():
            monkeypatch.setitem(sys.modules, name, module)
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "select", SimpleNamespace(poll=lambda: poller, POLLIN=1))
            importlib.import_module("sidelight_fw.usb")


@contextmanager
def fast_board(monkeypatch, name):
    board, root = find_board(name), Path.home() / "flash"
    for folder in ("slot", "sidelight"):
        (root / folder).mkdir(parents=True)
    (root / "slot" / "board.json").write_text(json.dumps(board_json(board)))
    with monkeypatch.context() as patch, _firmware_afresh():
        patch.chdir(root)
        fast = FastBoard(patch, board)
        try:
            yield fast
        finally:
            fast.lose_relay()
            fast.loop.close()


@contextmanager
def _firmware_afresh():
    """Its modules hold on to the stand-ins that they were imported with."""

    def take_out():
        names = [name for name in sys.modules if name.startswith("sidelight_fw.")]
        for name in names:
            vars(sidelight_fw).pop(name.partition(".")[2], None)
        return {name: sys.modules.pop(name) for name in names}

    attributes, modules = dict(vars(sidelight_fw)), take_out()
    try:
        yield
    finally:
        take_out()
        sys.modules.update(modules)
        vars(sidelight_fw).update(attributes)
