"""`machine`, with the ESP32 port's signatures, wired to the circuit."""

import errno
from typing import Any, Literal

from sidelight_sim.chip import Chip
from sidelight_sim.chips.base import NoAck
from sidelight_sim.chips.mcu import DEFAULT_PIN

_NEOPIXEL_BYTE_SECONDS = 10e-6
_FULL_SCALE_MICROVOLTS = 3_300_000
_PULLS: dict[int | None, Literal["up", "down"] | None] = {None: None, 1: "down", 2: "up"}


class Peripheral:
    _chip: Chip  # set on the subclass that each Machine makes


def _number(pin: "Pin | int") -> int:
    return pin if isinstance(pin, int) else pin._number


class Pin(Peripheral):
    IN, OUT = 1, 3
    PULL_DOWN, PULL_UP = 1, 2
    _QUIET = ("value",)  # given an argument, these need not be waited for

    def __init__(
        self, pin: "Pin | int", mode: int | None = None, pull: int | None = -1, *, value: Any = None
    ) -> None:
        self._number: int = _number(pin)
        self._pull: int | None = None
        self._chip.circuit.check_pin(self._number)
        self.init(mode, pull, value=value)

    def init(self, mode: int | None = None, pull: int | None = -1, *, value: Any = None) -> None:
        if value is not None:
            self.value(value)
        if pull != -1:
            self._pull = pull
        if mode is not None:
            direction: Literal["in", "out"] = "out" if mode == self.OUT else "in"
            self._chip.circuit.pin_mode(self._number, direction, _PULLS[self._pull], self._chip.now)

    def value(self, *level: object) -> int | None:
        if not level:
            return int(self._chip.circuit.pin_read(self._number, self._chip.now))
        self._chip.circuit.pin_write(self._number, int(bool(level[0])), self._chip.now)
        return None

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)


class SPI(Peripheral):
    _QUIET = ("write",)

    def __init__(self, bus: int, baudrate: int = 500_000, **options: Any) -> None:
        self._bus, self._baudrate, self._hertz = bus, baudrate, 0.0
        self._setup: dict[str, Any] = dict.fromkeys(("sck", "mosi", "miso"), DEFAULT_PIN)
        self._setup |= {"polarity": 0, "phase": 0}
        self.init(**options)

    def init(self, baudrate: int = 0, **options: Any) -> None:
        if options.keys() - self._setup.keys():
            raise TypeError("extra keyword arguments given")
        self._baudrate = baudrate or self._baudrate
        self._setup |= {name: value and _number(value) for name, value in options.items()}
        self._hertz = self._chip.circuit.spi_open(self._bus, self._baudrate, **self._setup)

    def deinit(self) -> None:
        self._chip.circuit.spi_close(self._bus)
        self._hertz = 0

    def write(self, data: bytearray) -> None:
        self._transfer(data, read=False)

    def read(self, count: int, write: int = 0) -> bytes:
        return self._transfer(bytearray([write]) * count, read=True)

    def readinto(self, buffer: bytearray, write: int = 0) -> None:
        buffer[:] = self.read(len(buffer), write)

    def write_readinto(self, data: bytearray, buffer: bytearray) -> None:
        if len(data) != len(buffer):
            raise ValueError("buffers must be the same length")
        buffer[:] = self._transfer(data, read=True)

    def _transfer(self, data: bytearray, read: bool) -> bytes:
        if not self._hertz:
            raise OSError("transfer on deinitialized SPI")
        if not data:
            raise ValueError("buffer too short")
        answer = self._chip.circuit.spi_transfer(self._bus, bytes(data), self._chip.now, read)
        self._chip.spend(len(data) * 8 / self._hertz)
        return answer


class I2C(Peripheral):
    def __init__(
        self, bus: int = 0, *, scl: Pin | int, sda: Pin | int, freq: int = 400_000, timeout: int = 0
    ) -> None:
        if bus not in ((0,) if self._chip.board.mcu == "esp32c3" else (0, 1)):
            raise ValueError(f"I2C({bus}) doesn't exist")
        self._pins, self._hertz = (_number(sda), _number(scl)), freq

    def writeto(self, address: int, data: bytearray, stop: bool = True) -> int:
        self._chip.spend((1 + len(data)) * 9 / self._hertz)
        try:
            self._chip.circuit.i2c_write(*self._pins, address, bytes(data), self._chip.now)
        except NoAck:
            raise OSError(errno.ENODEV, "no answer") from None
        return len(data)

    def readfrom(self, address: int, count: int, stop: bool = True) -> bytes:
        self._chip.spend((1 + count) * 9 / self._hertz)
        try:
            return self._chip.circuit.i2c_read(*self._pins, address, count, self._chip.now)
        except NoAck:
            raise OSError(errno.ENODEV, "no answer") from None

    def readfrom_into(self, address: int, buffer: bytearray, stop: bool = True) -> None:
        buffer[:] = self.readfrom(address, len(buffer))

    def writeto_mem(self, address: int, at: int, data: bytearray, *, addrsize: int = 8) -> None:
        self.writeto(address, bytearray(at.to_bytes(addrsize // 8)) + data)

    def readfrom_mem(self, address: int, at: int, count: int, *, addrsize: int = 8) -> bytes:
        self.writeto(address, bytearray(at.to_bytes(addrsize // 8)), stop=False)
        return self.readfrom(address, count)

    def readfrom_mem_into(
        self, address: int, at: int, buffer: bytearray, *, addrsize: int = 8
    ) -> None:
        buffer[:] = self.readfrom_mem(address, at, len(buffer), addrsize=addrsize)

    def scan(self) -> list[int]:
        return [address for address in range(0x08, 0x78) if self._answers(address)]

    def _answers(self, address: int) -> bool:
        try:
            self.writeto(address, bytearray())
        except OSError:
            return False
        return True


class PWM(Peripheral):
    def __init__(self, pin: Pin | int, *, freq: int = 5000, duty_u16: int = 32768) -> None:
        self._pin = _number(pin)
        self._set(freq, duty_u16)

    def freq(self, hertz: int | None = None) -> int | None:
        if hertz is None:
            return self._hertz
        self._set(hertz, self._duty)
        return None

    def duty_u16(self, duty: int | None = None) -> int | None:
        if duty is None:
            return self._duty
        self._set(self._hertz, duty)
        return None

    def deinit(self) -> None:
        self._chip.circuit.pwm(self._pin, 0, 0, self._chip.now)

    def _set(self, hertz: int, duty: int) -> None:
        if not 0 < hertz <= 40_000_000:
            raise ValueError("frequency must be from 1Hz to 40MHz")
        if not 0 <= duty <= 65535:
            raise ValueError("duty_u16 must be from 0 to 65536")
        self._chip.circuit.pwm(self._pin, hertz, duty, self._chip.now)
        self._hertz, self._duty = hertz, duty


class ADC(Peripheral):
    ATTN_11DB = 3  # the only range that the circuit models

    def __init__(self, pin: Pin | int, *, atten: int = ATTN_11DB) -> None:
        self._pin = _number(pin)
        self.read()  # which refuses a pin that cannot measure

    def read(self) -> int:
        return self._chip.circuit.adc(self._pin, self._chip.now)

    def read_u16(self) -> int:
        raw = self.read()
        return raw << 4 | raw >> 8

    def read_uv(self) -> int:
        return self.read() * _FULL_SCALE_MICROVOLTS // 4095


class WDT(Peripheral):
    """Only a hard reset stops it."""

    def __init__(self, id: int = 0, timeout: int = 5000) -> None:
        if id or timeout <= 0:
            raise ValueError("WDT timeout too short" if not id else "")
        self._seconds = timeout / 1000
        self.feed()

    def feed(self) -> None:
        self._chip.watchdog_at = self._chip.now + self._seconds


class Machine:
    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        self._hertz = 160_000_000
        for kind in Peripheral.__subclasses__():
            setattr(self, kind.__name__, type(kind.__name__, (kind,), {"_chip": chip}))

    def unique_id(self) -> bytes:
        return self._chip.unique_id

    def freq(self, hertz: int | None = None) -> int | None:
        if hertz is None:
            return self._hertz
        if hertz > 160_000_000 and self._chip.board.mcu == "esp32c3":
            raise ValueError("frequency must be 80MHz or 160MHz")
        self._hertz = hertz
        return None

    def bitstream(self, pin: Pin, encoding: int, timing: object, data: bytearray) -> None:
        self._chip.circuit.bitstream(_number(pin), bytes(data), self._chip.now)
        self._chip.spend(len(data) * _NEOPIXEL_BYTE_SECONDS)

    def reset(self) -> None:
        self._chip.restart()

    def bootloader(self) -> None:
        """The ROM then waits for esptool, and says nothing until a reset."""
        self._chip.restart(powered=False)

    def soft_reset(self) -> None:
        self._chip.soft_reset(raw=False)
