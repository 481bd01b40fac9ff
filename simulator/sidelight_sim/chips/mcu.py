"""The processor's pins and SPI buses, with the traps of MicroPython's ESP32 port."""

from dataclasses import dataclass

from sidelight_sim.chips.base import Chip

DEFAULT_PIN = -2  # stands for an SPI pin that the program did not name

_SOURCE_HERTZ = 80_000_000
_FASTEST_THROUGH_MATRIX = _SOURCE_HERTZ // 3
# Flash and USB pins are left out: using one stops the board.
_PINS = {
    "esp32": {*range(6), *range(12, 24), 25, 26, 27, *range(32, 40)},
    "esp32s3": {*range(19), 21, *range(33, 49)},
    "esp32c3": {*range(14), 20, 21},
}
_ADC_PINS = {
    "esp32": {0, 2, 4, 12, 13, 14, 15, 25, 26, 27, *range(32, 40)},
    "esp32s3": set(range(1, 21)),
    "esp32c3": set(range(6)),
}
# SCK, MOSI and MISO by bus. On the classic ESP32 these are also the only fast ones.
_DEFAULT_SPI_PINS = {
    "esp32": {1: (14, 13, 12), 2: (18, 23, 19)},
    "esp32s3": {1: (12, 11, 13), 2: (36, 35, 37)},
    "esp32c3": {1: (6, 7, 2)},
}


@dataclass(frozen=True)
class SpiBus:
    hertz: int
    sck: int | None
    mosi: int | None
    miso: int | None
    mode: int


@dataclass
class _Pad:
    use: str = "in"  # or "out", "pwm", or "spi" and the bus's number
    pull: str | None = None
    latch: int = 0
    hertz: int = 0
    duty: float = 0.0


class Mcu(Chip):
    def __init__(self, kind: str, build: str, wired: set[int], complaints: list[str]) -> None:
        super().__init__(kind.upper(), complaints)
        self._kind = kind
        self._wired = wired
        self._pins = set(_PINS[kind])
        self._default_spi_pins = dict(_DEFAULT_SPI_PINS[kind])
        if kind == "esp32" and "SPIRAM" in build:
            self._pins -= {16, 17}
        if "SPIRAM_OCT" in build or build == "SEEED_XIAO_ESP32S3":
            self._pins -= set(range(33, 38))
        if build == "SEEED_XIAO_ESP32S3":
            self._default_spi_pins[1] = (7, 9, 8)
        self._pads: dict[int, _Pad] = {}
        self._buses: dict[int, SpiBus] = {}

    def restart(self, now: float) -> None:
        self._pads, self._buses = {}, {}

    def check_pin(self, pin: int) -> None:
        if pin not in self._pins:
            raise ValueError("invalid pin")

    def check_adc(self, pin: int) -> None:
        if pin not in _ADC_PINS[self._kind]:
            raise ValueError("invalid pin")

    def input_only(self, pin: int) -> bool:
        return self._kind == "esp32" and pin >= 34

    def set_mode(self, pin: int, use: str, pull: str | None = None) -> None:
        pad = self._pad(pin)
        if use != "in" and self.input_only(pin):
            raise ValueError("pin can only be input")
        if self._kind == "esp32" and pin in (1, 3):
            self.complain(f"pin {pin} carries the console, which is now cut off")
        pad.use, pad.pull = use, None if self.input_only(pin) else pull

    def set_latch(self, pin: int, level: int) -> None:
        self._pad(pin).latch = int(bool(level))

    def set_pwm(self, pin: int, hertz: int, duty_u16: int) -> None:
        if not 0 <= duty_u16 <= 65535:
            raise ValueError("duty_u16 must be from 0 to 65536")
        self.set_mode(pin, "pwm")
        pad = self._pad(pin)
        pad.hertz, pad.duty = hertz, duty_u16 / 65535

    def drive(self, pin: int | None) -> float | None:
        """The share of the time that the processor drives the pin high; None if it lets go."""
        pad = self._pads.get(pin) if pin is not None else None
        if pad is None or pad.use not in ("out", "pwm"):
            return None
        return pad.duty if pad.use == "pwm" else pad.latch

    def level(self, pin: int | None) -> float | None:
        """As `drive`, but a pull resistor counts too."""
        driven = self.drive(pin)
        if driven is None and pin in self._pads:
            return {"up": 1, "down": 0, None: None}[self._pads[pin].pull]
        return driven

    def pulses(self, pin: int | None) -> int:
        """The frequency at which the pin switches."""
        pad = self._pads.get(pin) if pin is not None else None
        return pad.hertz if pad and pad.use == "pwm" and 0 < pad.duty < 1 else 0

    def open_spi(self, bus: int, hertz: int, pins: tuple[int | None, ...], mode: int) -> int:
        if bus not in self._default_spi_pins:
            raise ValueError(f"SPI({bus}) doesn't exist")
        defaults = self._default_spi_pins[bus]
        chosen = [it if pin == DEFAULT_PIN else pin for pin, it in zip(pins, defaults, strict=True)]
        for pin, taken in zip(pins, chosen, strict=True):
            if pin == DEFAULT_PIN and (taken in self._wired or taken not in self._pins):
                self.complain(f"SPI({bus}) takes pin {taken} by default, which has another use")
            elif taken is not None:
                self.check_pin(taken)
        sck, mosi, miso = chosen
        if any(pin is not None and self.input_only(pin) for pin in (sck, mosi)):
            raise ValueError("pin can only be input")
        real = _nearest_clock(hertz)
        native = all(pin in (None, it) for pin, it in zip(chosen, defaults, strict=True))
        if self._kind == "esp32" and real > _FASTEST_THROUGH_MATRIX and not native:
            self.complain(f"SPI({bus}) above 26.67 MHz on pins {sck}, {mosi}, {miso} crashes it")
        self.close_spi(bus)
        self._buses[bus] = SpiBus(real, sck, mosi, miso, mode)
        for pin in chosen:
            if pin is not None and pin in self._pins:
                self._pad(pin).use = f"spi{bus}"
        return real

    def close_spi(self, bus: int) -> None:
        self._buses.pop(bus, None)
        for pad in self._pads.values():
            if pad.use == f"spi{bus}":
                pad.use = "in"

    def spi(self, bus: int) -> SpiBus | None:
        """The bus, if it is open and still has its pins."""
        found = self._buses.get(bus)
        if found is None:
            self.complain(f"SPI({bus}) is used while it is closed")
            return None
        for pin in (found.sck, found.mosi):
            if pin in self._pads and self._pads[pin].use != f"spi{bus}":
                self.complain(f"SPI({bus}) lost pin {pin} when that was set up for something else")
                return None
        return found

    def _pad(self, pin: int) -> _Pad:
        if pin not in self._pads:
            self.check_pin(pin)
            self._pads[pin] = _Pad()
        return self._pads[pin]


def _nearest_clock(hertz: int) -> int:
    divisor = max(1, _SOURCE_HERTZ // max(1, hertz))
    clocks = (_SOURCE_HERTZ // divisor, _SOURCE_HERTZ // (divisor + 1))
    return min(clocks, key=lambda clock: abs(clock - hertz))
