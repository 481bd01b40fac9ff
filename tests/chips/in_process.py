"""The real drivers on the chip models, with no process and no waiting in between."""

import importlib
import json
import operator
import sys
from types import SimpleNamespace

import sidelight_fw
from sidelight.boards.bundle import board_json
from sidelight_sim.circuit import Circuit
from sidelight_sim.modules.machine import Machine
from sidelight_sim.standins import framebuf, neopixel
from tests.chips.bench import rgb565

_BAND_ROWS = 24


class Rig:
    def __init__(self, monkeypatch, board, **options):
        self.board = board
        self.circuit = Circuit(board, **options)
        self.now = 1.0
        machine = Machine(self)
        machine.Pin.__call__ = machine.Pin.value
        monkeypatch.setitem(sys.modules, "machine", machine)
        self._monkeypatch = monkeypatch
        self.hardware = None

    def start(self, **settings):
        """Boot, on drivers imported afresh so that they take the stand-ins."""
        self.circuit.reset(self.now)
        self.circuit.rotation = settings.get("rotation", self.board.rotation)
        time = SimpleNamespace(
            sleep_ms=lambda milliseconds: self.wait(milliseconds / 1000),
            ticks_ms=lambda: int(self.now * 1000),
            ticks_diff=operator.sub,
        )
        before = set(sys.modules)
        with self._monkeypatch.context() as patch:
            for name, module in {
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

    spend = wait  # as `machine` calls it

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

    def set_finger(self, point):
        """What the driver makes of a finger that rests there for a few polls."""
        self.circuit.touch(point)
        for _ in range(3):
            self.wait(0.02)
            felt = self.hardware.touch.read()
        return felt
