"""Touch controllers. Each is told where the finger is in its own units, or None."""

import math
import random
import struct

from sidelight_sim.chips.base import SLACK, Chip, I2cChip, Point

_X, _Y, _Z1, _Z2 = 5, 1, 3, 4
_UNSETTLED = 300  # counts by which the first sample after switching plates is off
_SCAN_EVERY = 0.010


class Xpt2046(Chip):
    fastest_hertz = 2_500_000
    spi_modes = (0,)

    def __init__(self, complaints: list[str]) -> None:
        super().__init__("XPT2046", complaints)
        self._finger: Point | None = None
        self._jitter = random.Random(4)
        self._irq_enabled = True
        self._channel: int | None = None
        self._output = 0

    def set_finger(self, finger: Point | None) -> None:
        self._finger = finger

    def irq_pin(self, now: float) -> int:
        return 0 if self._finger and self._irq_enabled else 1

    def deselect(self) -> None:
        self._output, self._channel = 0, None

    def exchange(self, data: bytes) -> bytes:
        answer = bytearray()
        for byte in data:
            answer.append(self._output >> 8)
            self._output = (self._output << 8) & 0xFFFF
            if byte & 0x80:
                self._irq_enabled = not byte & 0x01
                precision = 0xFF0 if byte & 0x08 else 0xFFF
                self._output = (self._convert(byte >> 4 & 7) & precision) << 3
            elif byte:
                self.complain(f"byte {byte:02X} would start a conversion out of step")
        return bytes(answer)

    def _convert(self, channel: int) -> int:
        settled, self._channel = channel == self._channel, channel
        if channel in (_Z1, _Z2):
            return {_Z1: 600, _Z2: 3000}[channel] if self._finger else {_Z1: 2, _Z2: 4090}[channel]
        if self._finger is None or channel not in (_X, _Y):
            return self._jitter.randrange(4096)  # an open input
        value = self._finger[channel == _Y] + self._jitter.randint(-4, 4)
        return min(4095, max(0, value if settled else value + _UNSETTLED))


class Capacitive(I2cChip):
    """Registers behind a pointer that moves on as they are read or written."""

    address = 0
    shortest_reset = 0.001
    _starts_in = 0.0
    _pointer_bytes = 1
    _writable: frozenset[int] = frozenset()

    def __init__(self, complaints: list[str]) -> None:
        super().__init__(type(self).__name__.upper(), complaints)
        self._finger: Point | None = None
        self._last: Point = (0, 0)
        self.restart(-math.inf)

    def restart(self, now: float) -> None:
        self._ready_at = now + self._starts_in
        self._pointer = 0
        self._settings: dict[int, int] = {}

    def set_finger(self, finger: Point | None) -> None:
        self._finger = finger
        self._last = finger or self._last

    def irq_pin(self, now: float) -> int:
        """A pulse for each scan, too short for a program that polls the pin."""
        return 0 if self._finger and now % _SCAN_EVERY < 0.0001 else 1

    def answers(self, address: int, now: float) -> bool:
        return address == self.address and not self.in_reset and now + SLACK >= self._ready_at

    def write(self, data: bytes, now: float) -> None:
        if 0 < len(data) < self._pointer_bytes:
            self.complain("its register addresses are 16 bits long")
        elif data:
            self._pointer = int.from_bytes(data[: self._pointer_bytes])
            for register, value in enumerate(data[self._pointer_bytes :], self._pointer):
                if register in self._writable:
                    self._set(register, value, now)
                else:
                    self.complain(f"register {register:02X} is not one to write")

    def read(self, count: int, now: float) -> bytes:
        registers = self._settings | self._registers(now)
        first, self._pointer = self._pointer, self._pointer + count
        return bytes(registers.get(register, 0) for register in range(first, first + count))

    def _set(self, register: int, value: int, now: float) -> None:
        self._settings[register] = value

    def _registers(self, now: float) -> dict[int, int]:
        raise NotImplementedError

    def _focaltech_report(self) -> dict[int, int]:
        event = 0x8000 if self._finger else 0x4000
        x, y = self._last
        return dict(enumerate(struct.pack(">BHH", bool(self._finger), event | x, y), 2))

    def _hynitron_report(self, first: int) -> dict[int, int]:
        x, y = self._last
        down = bool(self._finger)
        report = [6 * down, x >> 4, y >> 4, (x & 15) << 4 | y & 15, 40 * down, down, 0xAB]
        return dict(enumerate(report, first))


class Cst816(Capacitive):
    address = 0x15
    _starts_in = 0.050
    _writable = frozenset({0xA5, 0xE5, 0xEC, 0xED, 0xEE, 0xF9, 0xFA, 0xFB, 0xFC, 0xFE})
    _DOZES_AFTER = 2.0

    def restart(self, now: float) -> None:
        super().restart(now)
        self._active_at = now

    def answers(self, address: int, now: float) -> bool:
        if self._finger:
            self._active_at = now
        awake = bool(self._settings.get(0xFE)) or now < self._active_at + self._DOZES_AFTER
        off = 3 in (self._settings.get(0xA5), self._settings.get(0xE5))
        return awake and not off and super().answers(address, now)

    def _registers(self, now: float) -> dict[int, int]:
        return self._focaltech_report() | {0xA7: 0xB5}


class Ft6336(Capacitive):
    address = 0x38
    _starts_in = 0.300
    _writable = frozenset({0x00, 0x80, 0x86, 0x87, 0x88, 0x89, 0xA4, 0xA5})

    def irq_pin(self, now: float) -> int:
        held_low = self._settings.get(0xA4) == 0
        return int(not self._finger) if held_low else super().irq_pin(now)

    def _registers(self, now: float) -> dict[int, int]:
        return self._focaltech_report() | {0xA3: 0x64, 0xA8: 0x11}


class Gt911(Capacitive):
    address = 0x5D
    shortest_reset = 0.0001
    _starts_in = 0.055
    _pointer_bytes = 2
    _STATUS = 0x814E
    _writable = frozenset({0x8040, _STATUS})
    irq_drive: float | None = None  # what the processor puts on the interrupt line
    span: Point = (0, 0)

    def restart(self, now: float) -> None:
        super().restart(now)
        self.address = 0x5D if self.irq_drive == 0 or now == -math.inf else 0x14
        self._report: tuple[int, Point] | None = None
        self._reported_down = False
        self._scan_at = now

    def _set(self, register: int, value: int, now: float) -> None:
        if register == self._STATUS and not value and self._report:
            self._report, self._scan_at = None, now + _SCAN_EVERY

    def _registers(self, now: float) -> dict[int, int]:
        if self.irq_drive is not None:
            self.complain("its interrupt line is still driven by the processor")
        if not self._report and now >= self._scan_at and (self._finger or self._reported_down):
            self._reported_down = bool(self._finger)
            self._report = (0x80 | self._reported_down, self._last)
        status, point = self._report or (0, (0, 0))
        registers = dict(enumerate(struct.pack("<BBHHH", status, 0, *point, 30), self._STATUS))
        registers |= enumerate(struct.pack("<HH", *self.span), 0x8048)
        return registers | dict(enumerate(b"911", 0x8140))


class Cst328(Capacitive):
    address = 0x1A
    _starts_in = 0.100
    _pointer_bytes = 2
    _writable = frozenset({0xD000, 0xD005})

    def _registers(self, now: float) -> dict[int, int]:
        return self._hynitron_report(0xD000)


class Cst226(Capacitive):
    address = 0x5A
    _starts_in = 0.030
    _writable = frozenset({0x00})

    def _registers(self, now: float) -> dict[int, int]:
        return self._hynitron_report(0)


class Cst3530(Capacitive):
    """It takes 32-bit commands, and makes no new report until the last has been cleared."""

    address = 0x58
    _starts_in = 0.200
    _READ, _CLEAR = bytes.fromhex("D0070000"), bytes.fromhex("D00002AB")

    def restart(self, now: float) -> None:
        super().restart(now)
        self._command = self._report = b""
        self._reported_down = False
        self._scan_at = now

    def write(self, data: bytes, now: float) -> None:
        self._command = data
        if data not in (b"", self._READ, self._CLEAR):
            self.complain(f"command {data.hex(' ')} is not one that it knows")
        elif data == self._CLEAR and self._report:
            self._report, self._scan_at = b"", now + _SCAN_EVERY

    def read(self, count: int, now: float) -> bytes:
        if self._command != self._READ:
            return bytes(count)
        if not self._report and now >= self._scan_at and (self._finger or self._reported_down):
            down = self._reported_down = bool(self._finger)
            x, y = self._last
            point = bytes([x & 255, y & 255, 40 * down, x >> 8 | y >> 8 << 4, down << 4])
            self._report = struct.pack("<HBB", 0x55 + sum(point), 0xFF, 1) + point
        return self._report.ljust(count, b"\0")[:count]


CAPACITIVE = {
    chip.__name__.lower(): chip for chip in (Cst816, Ft6336, Gt911, Cst328, Cst226, Cst3530)
}
