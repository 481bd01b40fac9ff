"""`sys`, `time`, `select` and `micropython`. `standins.core` adds what must be on the board."""

from types import SimpleNamespace

from sidelight_sim.chip import Chip

_TICKS_PERIOD = 1 << 30
_TICKS_WRAP_AFTER = 2.0  # seconds from boot, where a board's would take days


def machine_name(chip: Chip) -> str:
    mcu = chip.board.mcu.upper()
    return f"Generic {mcu} module with {mcu}"


class RawOutput:
    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    def write(self, data: bytearray | str) -> int:
        self._chip.send(data.encode() if isinstance(data, str) else bytes(data))
        return len(data)


class Output:
    def __init__(self, chip: Chip) -> None:
        self.buffer = RawOutput(chip)

    def write(self, text: bytearray | str) -> int:
        data = bytearray(text.encode()) if isinstance(text, str) else text
        self.buffer.write(data.replace(b"\n", b"\r\n"))
        return len(data)


class Sys:
    platform = "esp32"
    byteorder = "little"
    maxsize = 2**31 - 1
    version = "3.4.0; MicroPython v1.29.0"

    def __init__(self, chip: Chip) -> None:
        self.stdout = self.stderr = Output(chip)
        self.implementation = SimpleNamespace(
            name="micropython",
            version=(1, 29, 0, ""),
            _machine=machine_name(chip),
            _build=chip.board.build,
            _mpy=6 | 3 << 8,
        )

    def exit(self, code: object = 0) -> None:
        raise SystemExit(code)


class Time:
    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    def ticks_ms(self) -> int:
        return int((self._chip.uptime - _TICKS_WRAP_AFTER) * 1e3 // 1) % _TICKS_PERIOD

    def ticks_us(self) -> int:
        return int((self._chip.uptime - _TICKS_WRAP_AFTER) * 1e6 // 1) % _TICKS_PERIOD

    def time(self) -> int:
        """Nothing sets a board's calendar, so it starts at its epoch."""
        return int(self._chip.uptime)

    def sleep(self, seconds: float) -> None:
        self._chip.sleep(seconds)

    def sleep_ms(self, milliseconds: int) -> None:
        self._chip.sleep(milliseconds.__index__() / 1e3)

    def sleep_us(self, microseconds: int) -> None:
        self._chip.sleep(microseconds.__index__() / 1e6)


class Select:
    POLLIN, POLLOUT, POLLERR, POLLHUP = 1, 4, 8, 16


class MicroPython:
    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    def kbd_intr(self, byte: int) -> None:
        self._chip.uart.set_interrupt(byte)
