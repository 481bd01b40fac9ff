"""Solomon SSD1677 (on a GDEQ0426T82 panel) and SSD1680 (on a DEPG0290BS)."""

import struct

from PIL import Image, ImageChops

from sidelight_sim.chips.base import parameter_counts
from sidelight_sim.chips.panel import Panel, mirror
from sidelight_sim.chips.paper import Paper

_GATES, _SLEEP, _ENTRY, _SWRESET, _SENSOR, _TEMPERATURE = 0x01, 0x10, 0x11, 0x12, 0x18, 0x1A
_ACTIVATE, _OPTIONS, _STEPS, _NEW, _OLD, _TABLE = 0x20, 0x21, 0x22, 0x24, 0x26, 0x32
_X_RANGE, _Y_RANGE, _X_CURSOR, _Y_CURSOR = 0x44, 0x45, 0x4E, 0x4F
_CLOCK_ON, _ANALOG_ON, _READ_TEMPERATURE, _LOAD = 0x80, 0x40, 0x20, 0x10
_DIFFERENTIAL, _DRIVE, _ANALOG_OFF = 0x08, 0x04, 0x02
_X_UP, _Y_UP, _Y_FIRST = 0x01, 0x02, 0x04
_BYPASS, _INVERSE = 0x4, 0x8
_COMMON = "01:3 10:1 11:1 12 18:1 1A:1-2 20 21:1-2 22:1 3C:1 45:4 4F:2 7F "


class _Ssd(Paper):
    fastest_hertz = 20_000_000
    streams = frozenset({_NEW, _OLD})
    _interlace = 0  # the scan bits of command 01 that the panel's gate wiring needs
    _full_seconds = _fast_seconds = _partial_seconds = 0.0
    _partial_table: bytes | None = None  # for a panel that has none stored

    def power_up(self, now: float) -> None:
        super().power_up(now)
        self._defaults()

    def restart(self, now: float) -> None:
        super().restart(now)
        self._defaults()

    def _defaults(self) -> None:
        self.registers = {}
        self._powered = self._fast = False
        self._waveform: str | None = None
        self._columns, self._rows = (0, self._new.stride - 1), (0, self._size[1] - 1)
        self._column = self._row = self._done = 0
        self._plane = self._new

    def _columns_in(self, parameters: bytes) -> tuple[int, ...]:
        """X addresses, in bytes."""
        raise NotImplementedError

    def _signals_busy(self, now: float) -> bool:
        return self._asleep or super()._signals_busy(now)

    def execute(self, command: int, parameters: bytes, now: float) -> None:
        if command == _SWRESET:
            self._defaults()
            self._work(0.010, now)
        elif command == _SLEEP and parameters[0] & 3:
            self._deep_sleep(keeps_memory=parameters[0] & 3 == 1)
        elif command == _X_RANGE:
            first, last = self._columns_in(parameters)
            self._columns = (first, last)
        elif command == _Y_RANGE:
            self._rows = struct.unpack("<HH", parameters)
        elif command == _X_CURSOR:
            (self._column,) = self._columns_in(parameters)
        elif command == _Y_CURSOR:
            (self._row,) = struct.unpack("<H", parameters)
        elif command == _TEMPERATURE:
            self._fast = parameters[0] >= 0x50
        elif command == _TABLE:
            self._waveform = "partial"
            if parameters != self._partial_table:
                self.complain("loaded a waveform that is not known to suit this panel")
        elif command == _ACTIVATE:
            self._activate(self.registers.get(_STEPS, b"\xff")[0], now)

    def open_stream(self, command: int) -> None:
        self._plane = self._new if command == _NEW else self._old
        self._done = 0

    def stream(self, data: bytes) -> None:
        entry = self.registers.get(_ENTRY, b"\x03")[0]
        if fault := self._window_fault(entry):
            self.complain(fault)
            return
        (first, last), (top, bottom) = self._columns, self._rows
        self._done += len(data)
        if self._done > (abs(last - first) + 1) * (abs(bottom - top) + 1):
            self.complain("got more bytes than the window holds")
        at = 0
        while at < len(data):
            room = abs(last - self._column) + 1
            piece = data[at : at + room]
            at += len(piece)
            if entry & _X_UP:
                self._plane.write(self._column, self._row, piece)
                self._column += len(piece)
            else:
                self._column -= len(piece)
                self._plane.write(self._column + 1, self._row, piece[::-1])
            if len(piece) == room:
                self._column = first
                self._row = top if self._row == bottom else self._row + (1 if entry & _Y_UP else -1)

    def close_stream(self) -> None:
        if self._column != self._columns[0]:
            self.complain("the plane data ended in the middle of a row")

    def _window_fault(self, entry: int) -> str | None:
        if entry & _Y_FIRST:
            return "filling memory column by column is not modelled"
        for axis, (first, last), cursor, rising, limit in (
            ("x", self._columns, self._column, entry & _X_UP, self._new.stride),
            ("y", self._rows, self._row, entry & _Y_UP, self._size[1]),
        ):
            low, high = (first, last) if rising else (last, first)
            if not low <= high < limit:
                return f"{axis} range {first}-{last} is outside memory or against the direction"
            if not low <= cursor <= high:
                return f"the {axis} cursor is outside the window"
        return None

    def _activate(self, steps: int, now: float) -> None:
        if steps & _ANALOG_ON:
            self._powered = True
        if steps & _READ_TEMPERATURE:
            self._fast = False
            if self.registers.get(_SENSOR) != b"\x80":
                self.complain("read the temperature without choosing the built-in sensor with 18")
        if steps & _LOAD:
            stored_partial = "partial" if self._partial_table is None else None
            self._waveform = stored_partial if steps & _DIFFERENTIAL else "full"
        self._work(0.140 if steps & (_ANALOG_ON | _ANALOG_OFF) else 0.010, now)
        if steps & _DRIVE:
            self._refresh(bool(steps & _DIFFERENTIAL), now)
        if steps & _ANALOG_OFF:
            self._powered = False

    def _refresh(self, partial: bool, now: float) -> None:
        gates, scan = struct.unpack("<HB", self.registers.get(_GATES, bytes(3)))
        kind = "partial" if partial else "full"
        if not self._powered:
            self.complain("refresh with the power off")
        elif gates + 1 != self.panel.height or scan & 6 != self._interlace:
            self.complain("refresh without 01 set to the panel's gate count and wiring")
        elif self._waveform != kind:
            self.complain(f"{kind} refresh without a {kind} waveform loaded")
        else:
            options = self.registers.get(_OPTIONS, b"\0")[0]
            new = self._through(options & 0xF, self._seen(self._new.image()))
            if partial:
                old = self._through(options >> 4, self._seen(self._old.image()))
                self._drive(new, old, self._partial_seconds, now)
            else:
                self._drive(
                    new, None, self._fast_seconds if self._fast else self._full_seconds, now
                )

    def _through(self, option: int, image: Image.Image) -> Image.Image:
        if option & _BYPASS:
            return Image.new("1", image.size)
        return ImageChops.invert(image) if option & _INVERSE else image


class Ssd1677(_Ssd):
    counts = parameter_counts(_COMMON + "0C:5 32:105 44:4 4E:2")
    _interlace = 0x02
    _full_seconds, _fast_seconds, _partial_seconds = 1.8, 1.2, 0.5

    def __init__(self, panel: Panel, complaints: list[str]) -> None:
        super().__init__("SSD1677", panel, (960, 680), complaints)

    def _columns_in(self, parameters: bytes) -> tuple[int, ...]:
        return tuple(pixel // 8 for (pixel,) in struct.iter_unpack("<H", parameters))


_DEPG0290BS_PARTIAL = {1: 0x40, 12: 0x80, 13: 0x80, 24: 0x40, 25: 0x40, 37: 0x80}
_DEPG0290BS_PARTIAL |= {60: 0x0A, 66: 2, 67: 1, 74: 1} | dict.fromkeys(range(144, 150), 0x22)


class Ssd1680(_Ssd):
    counts = parameter_counts(_COMMON + "0C:4 32:153 44:2 4E:1")
    _full_seconds, _fast_seconds, _partial_seconds = 4.0, 4.0, 0.75

    def __init__(self, panel: Panel, complaints: list[str], stores_partial_waveform: bool) -> None:
        super().__init__("SSD1680", panel, (176, 296), complaints)
        if not stores_partial_waveform:
            self._partial_table = bytes(_DEPG0290BS_PARTIAL.get(at, 0) for at in range(153))

    def _columns_in(self, parameters: bytes) -> tuple[int, ...]:
        return tuple(parameters)

    def _seen(self, memory: Image.Image) -> Image.Image:
        if self.registers.get(_OPTIONS, b"")[1:] >= b"\x80":
            # Memory then starts at source line 8 instead of 0.
            memory = ImageChops.offset(memory, 8, 0)
        return mirror(super()._seen(memory), False, bool(self.registers[_GATES][2] & 1))
