"""UltraChip UC8179, with the waveforms stored in a GDEY075T7 panel."""

import struct

from PIL import Image, ImageChops

from sidelight_sim.chips.base import Size, parameter_counts
from sidelight_sim.chips.panel import Panel, mirror
from sidelight_sim.chips.paper import Paper

_PSR, _PWR, _POF, _PON, _DSLP, _DTM1, _DRF, _DTM2 = 0x00, 0x01, 0x02, 0x04, 0x07, 0x10, 0x12, 0x13
_CDI, _TRES, _FLG, _PTL, _PTIN, _PTOUT = 0x50, 0x61, 0x71, 0x90, 0x91, 0x92
_CCSET, _TSSET = 0xE0, 0xE5
_REG, _KW, _UD, _SHL, _SHD_N, _RST_N = 0x20, 0x10, 0x08, 0x04, 0x02, 0x01
_N2OCP, _ONE_IS_WHITE = 0x08, 0x01
_TSFIX = 0x02
# The panel keeps its quick waveforms under temperatures that no room reaches.
_FAST_FULL, _PARTIAL = 0x5A, 0x6E
_SAFE_POWER = {bytes.fromhex(known) for known in ("07073F3F", "07072817", "07173F3F", "17173F3F")}


class Uc8179(Paper):
    busy_level = 0
    fastest_hertz = 20_000_000
    streams = frozenset({_DTM1, _DTM2})
    counts = parameter_counts(
        "00:1 01:4-5 02 03:1 04 06:3-4 07:1 11 12 15:1 30:1 41:1 50:2 60:1 61:4 65:4 71 82:1 "
        "90:9 91 92 E0:1 E3:1 E5:1"
    )

    def __init__(self, panel: Panel, complaints: list[str]) -> None:
        # Only a panel made up for `sim --size` is larger than the real chip's memory.
        memory = (max(800, panel.width), max(600, panel.height))
        super().__init__("UC8179", panel, memory, complaints)
        self._windowed = False
        self._plane = self._new
        self._area = (0, 0, 0, 0)
        self._done = 0

    def restart(self, now: float) -> None:
        super().restart(now)
        self._windowed = False

    def refusal(self, command: int, now: float) -> str | None:
        if command == _FLG and not self._asleep:
            return None
        if command == _DRF and not self._powered and not super().refusal(command, now):
            return "came with the power off, so nothing is refreshed"
        return super().refusal(command, now)

    def execute(self, command: int, parameters: bytes, now: float) -> None:
        if command in (_PON, _POF):
            self._powered = command == _PON
            self._work(0.130 if self._powered else 0.040, now)
        elif command == _DSLP and parameters == b"\xa5":
            if self._powered:
                self.complain("deep sleep was entered without a power-off")
            self._deep_sleep(keeps_memory=False)
        elif command == _DSLP:
            self.complain("deep sleep needs the check code A5")
        elif command == _PSR and not parameters[0] & _RST_N:
            self.restart(now)
        elif command == _PWR and parameters[:4] not in _SAFE_POWER:
            self.complain(f"voltages {parameters.hex(' ')} are not known to suit this panel")
        elif command in (_PTIN, _PTOUT):
            self._windowed = command == _PTIN
        elif command == _DRF:
            self._refresh(now)

    def open_stream(self, command: int) -> None:
        self._plane = self._old if command == _DTM1 else self._new
        self._area, self._done = self._window(), 0

    def stream(self, data: bytes) -> None:
        left, top, stride, rows = self._area
        at = 0
        while at < len(data) and self._done < stride * rows:
            row, column = divmod(self._done, stride)
            piece = data[at : at + stride - column]
            self._plane.write(left + column, top + row, piece)
            at += len(piece)
            self._done += len(piece)
        self._done += len(data) - at

    def close_stream(self) -> None:
        wanted = self._area[2] * self._area[3]
        if wanted and self._done != wanted:
            self.complain(f"a plane of {wanted} bytes got {self._done}")

    def _resolution(self) -> Size:
        if _TRES not in self.registers:
            return self._size
        width, height = struct.unpack(">HH", self.registers[_TRES])
        return min(width, self._size[0]), min(height, self._size[1])

    def _window(self) -> tuple[int, int, int, int]:
        """Left and width in bytes, top and height in rows."""
        width, height = self._resolution()
        if not self._windowed:
            return 0, 0, (width + 7) // 8, height
        x0, x1, y0, y1 = struct.unpack(">HHHHx", self.registers.get(_PTL, bytes(9)))
        if not (x0 < x1 < (width + 7) // 8 * 8 and y0 <= y1 < height):
            self.complain(f"window {x0}-{x1}, {y0}-{y1} is not within {width}x{height}")
            return 0, 0, 0, 0
        if x0 % 8 or x1 % 8 != 7:
            self.complain(f"window columns {x0}-{x1} do not fall on whole bytes")
        return x0 // 8, y0, x1 // 8 - x0 // 8 + 1, y1 - y0 + 1

    def _seen(self, memory: Image.Image) -> Image.Image:
        setting = self.registers[_PSR][0]
        return mirror(super()._seen(memory), not setting & _SHL, not setting & _UD)

    def _refresh(self, now: float) -> None:
        if self.registers.get(_PSR, b"\x0f")[0] & (_REG | _KW | _SHD_N) != _KW | _SHD_N:
            self.complain("refresh without 00 set to black and white with the stored waveforms")
            return
        if _CDI not in self.registers:
            self.complain("refresh without 50, which says whether 1 is white")
            return
        width, height = self._resolution()
        if ((width + 7) // 8, height) != ((self.panel.width + 7) // 8, self.panel.height):
            self.complain(f"refresh with 61 set to {width}x{height}, which is not the panel's size")
        interval = self.registers[_CDI][0]
        new, old = self._seen(self._new.image()), self._seen(self._old.image())
        if not interval & _ONE_IS_WHITE:
            new, old = ImageChops.invert(new), ImageChops.invert(old)
        if self._windowed:
            left, top, stride, rows = self._window()
            inside = Image.new("1", self._size)
            inside.paste(255, (left * 8, top, (left + stride) * 8, top + rows))
            new, old = (Image.composite(it, self._ink, self._seen(inside)) for it in (new, old))
        forced = self.registers.get(_CCSET, b"\0")[0] & _TSFIX
        temperature = self.registers.get(_TSSET, b"\0")[0] if forced else None
        if temperature == _PARTIAL:
            self._drive(new, old, 0.45, now)
        else:
            self._drive(new, None, 1.5 if temperature == _FAST_FULL else 4.0, now)
        if interval & _N2OCP:
            self._old.copy_from(self._new)
