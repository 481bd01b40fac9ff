"""The real drivers on the chip models, with no process and no waiting in between."""

import importlib
import json
import sys
from types import SimpleNamespace

import sidelight_fw
from sidelight.boards.bundle import board_json
from sidelight_sim.circuit import Circuit
from sidelight_sim.interpreter import Message
from sidelight_sim.pins import Pins
from sidelight_sim.standins import framebuf, machine, neopixel, time
from sidelight_sim.standins.runtime import bus
from tests.chips.bench import rgb565

_BAND_ROWS = 24


class Rig:
    def __init__(self, monkeypatch, board, **options):
        self.board = board
        self.circuit = Circuit(board, **options)
        self.now = 1.0
        self._handlers = Pins(self.circuit, self.wait).handlers
        monkeypatch.setattr(bus, "ask", self._ask)
        monkeypatch.setattr(bus, "tell", self._ask)
        monkeypatch.setattr(bus, "sleep", lambda microseconds: self.wait(microseconds / 1e6))
        monkeypatch.setattr(bus, "uptime", lambda: int(self.now * 1e6))
        monkeypatch.setattr(bus, "facts", {"machine": board.mcu.upper(), "build": board.build})
        self._monkeypatch = monkeypatch
        self.hardware = None

    def start(self, **settings):
        """Boot, on drivers imported afresh so that they take the stand-ins."""
        self.circuit.reset(self.now)
        self.circuit.rotation = settings.get("rotation", self.board.rotation)
        before = set(sys.modules)
        with self._monkeypatch.context() as patch:
            for name, module in {
                "machine": machine,
                "neopixel": neopixel,
                "framebuf": framebuf,
                "time": time,
                "micropython": SimpleNamespace(const=lambda value: value),
            }.items():
                patch.setitem(sys.modules, name, module)
            patch.setattr(sidelight_fw, "hardware", None, raising=False)
            patch.setattr(sidelight_fw, "drivers", None, raising=False)
            try:
                hardware = importlib.import_module("sidelight_fw.hardware")
                self.hardware = hardware.Hardware(
                    json.loads(json.dumps(board_json(self.board))), settings
                )
            finally:
                for name in set(sys.modules) - before:
                    if name.startswith("sidelight_fw."):
                        del sys.modules[name]
        return self.hardware

    def wait(self, seconds):
        self.now += seconds

    @property
    def complaints(self):
        self.circuit.busy(self.now)
        return self.circuit.complaints

    def picture(self):
        return self.circuit.picture(self.now)

    def refresh(self, image, full):
        def bands():
            for y in range(0, image.height, _BAND_ROWS):
                rows = min(_BAND_ROWS, image.height - y)
                yield y, rows, bytearray(image.crop((0, y, image.width, y + rows)).tobytes())

        return self.hardware.display.refresh(bands, full)

    def show(self, image, full=False):
        display = self.hardware.display
        if display.kind == "epaper":
            for _ in self.refresh(image, full):
                self.wait(0.02)
            return
        for y in range(0, image.height, _BAND_ROWS):
            band = image.crop((0, y, image.width, min(image.height, y + _BAND_ROWS)))
            display.write(0, y, *band.size, rgb565(band))
        if display.kind == "matrix":
            display.flush()
        self.hardware.set_brightness(100)

    def feel(self, point):
        """What the driver makes of a finger that rests there for a few polls."""
        self.circuit.touch(point)
        for _ in range(3):
            self.wait(0.02)
            felt = self.hardware.touch.read()
        return felt

    def _ask(self, op, a=0, b=0, c=0, data=b"", takes=0):
        answer = self._handlers[op](Message(op, 0, self.now, a, b, c, bytes(data))) or 0
        self.wait(takes / 1e6)
        if isinstance(answer, bytes):
            return 0, answer
        if answer < 0:
            raise OSError(-answer)
        return answer, b""
