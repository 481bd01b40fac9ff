"""The processor's side of a board: what its pins and buses reach, and what they read back."""

from sidelight.boards.schema import Board, Role
from sidelight_sim.chips import parts
from sidelight_sim.chips.base import CommandChip, I2cChip, NoAck
from sidelight_sim.chips.facts import facts_of
from sidelight_sim.chips.matrix import Matrix
from sidelight_sim.chips.mcu import Mcu, SpiBus
from sidelight_sim.chips.paper import Paper
from sidelight_sim.chips.power import BATTERY_VOLTS, Axp
from sidelight_sim.chips.touch import Capacitive, Gt911, Xpt2046

_ADC_TOP, _ADC_VOLTS = 4095, 3.3
_SLOWEST_BACKLIGHT_HERTZ = 200


class Wires:
    def __init__(self, board: Board, axp_kind: str) -> None:
        self.board = board
        self.complaints: list[str] = []
        self._facts = facts_of(board)
        self._mcu = Mcu(board.mcu, board.build, parts.wired_pins(board), self.complaints)
        self._display = parts.display_chip(self._facts, self.complaints)
        self._touch = parts.touch_chip(board, self._facts, self.complaints)
        self._power = parts.power_chip(board, axp_kind, self.complaints)
        self._buttons = board.buttons.by_role()
        self._pressed: set[Role] = set()
        self._panel_powered = self._panel_has_power()
        self._light = self._backlight()
        self._changes = 0

    def reset(self, now: float) -> None:
        """The processor restarts and lets go of its pins. The other chips keep their state."""
        self._mcu.restart(now)
        self.interrupt()
        self._settle(now)

    def interrupt(self) -> None:
        """A command that a reset or Ctrl-C cuts short is no fault of the driver's."""
        if isinstance(self._display, CommandChip):
            self._display.forget_command()

    def check_pin(self, pin: int) -> None:
        self._mcu.check_pin(pin)

    def pin_mode(self, pin: int, mode: str, pull: str | None, now: float) -> None:
        self._mcu.set_mode(pin, mode, pull)
        self._settle(now)

    def pin_write(self, pin: int, level: int, now: float) -> None:
        self._mcu.set_latch(pin, level)
        if pin != self.board.display.dc and pin != self.board.display.cs:
            self._settle(now)

    def pwm(self, pin: int, hertz: int, duty_u16: int, now: float) -> None:
        self._mcu.set_pwm(pin, hertz, duty_u16)
        if self.board.backlight and pin == self.board.backlight.pin and self._mcu.pulses(pin):
            if self._facts.backlight_counts_pulses:
                self._mcu.complain("this backlight counts pulses, so PWM sets a random level")
            elif hertz < _SLOWEST_BACKLIGHT_HERTZ:
                self._mcu.complain(f"the backlight flickers at {hertz} Hz")
            elif hertz > self._facts.backlight_fastest_hertz:
                self._mcu.complain(f"this backlight is not known to follow {hertz} Hz")
            elif self._backlight() < self._facts.backlight_least_duty:
                self._mcu.complain(f"this backlight is dark at a duty of {self._backlight():.1%}")
        self._settle(now)

    def pin_read(self, pin: int, now: float) -> int:
        self._mcu.check_pin(pin)
        if (driven := self._mcu.drive(pin)) is not None:
            return round(driven)
        if pin == self.board.display.busy and isinstance(self._display, Paper):
            return self._display.busy_pin(now) if self._panel_powered else 0
        if self._touch and self.board.touch and pin == self.board.touch.irq:
            return self._touch.irq_pin(now)
        for role, button in self._buttons.items():
            if button.pin != pin or button.adc:
                continue
            if role in self._pressed:
                return int(button.active_high)
            # The boot pin has a resistor on every board, and so must a pin with no pull of its own.
            if pin == 0 or self._mcu.input_only(pin):
                return int(not button.active_high)
        if (pulled := self._mcu.level(pin)) is None:
            self._mcu.complain(f"pin {pin} is read while it floats")
        return int(pulled or 0)

    def adc(self, pin: int, now: float) -> int:
        self._mcu.check_adc(pin)
        ladder = {role: it.adc for role, it in self._buttons.items() if it.pin == pin and it.adc}
        if ladder:
            steps = [sum(span) // 2 for role, span in ladder.items() if role in self._pressed]
            return min(steps, default=_ADC_TOP)
        battery = self.board.battery
        if battery is None or pin != battery.pin:
            return 0
        if battery.enable is not None and self._mcu.drive(battery.enable) != 1:
            return 0
        return min(_ADC_TOP, round(BATTERY_VOLTS / battery.divider / _ADC_VOLTS * _ADC_TOP))

    def spi_open(
        self,
        bus: int,
        hertz: int,
        sck: int | None,
        mosi: int | None,
        miso: int | None,
        polarity: int = 0,
        phase: int = 0,
    ) -> int:
        return self._mcu.open_spi(bus, hertz, (sck, mosi, miso), polarity * 2 + phase)

    def spi_close(self, bus: int) -> None:
        self._mcu.close_spi(bus)

    def spi_transfer(self, bus: int, data: bytes, now: float, read: bool = False) -> bytes:
        answer = None
        if spi := self._mcu.spi(bus):
            self._check_standing_pins()
            display, touch = self._display, self._touch
            at, touch_at = self.board.display, self.board.touch
            to_display = to_touch = False
            if isinstance(display, CommandChip) and (spi.sck, spi.mosi) == (at.sck, at.mosi):
                to_display = self._listens(display, at.cs, spi)
                if to_display:
                    self._send_to_display(display, bytes(data), now)
            if isinstance(touch, Xpt2046) and touch_at and spi.sck == touch_at.sck:
                to_touch = spi.mosi == touch_at.mosi and self._listens(touch, touch_at.cs, spi)
                if to_touch:
                    sent = touch.exchange(data)
                    answer = sent if spi.miso == touch_at.miso else None
            if to_display and to_touch:
                self._mcu.complain(f"two chips on SPI({bus}) are selected at once")
            elif not to_display and not to_touch:
                self._mcu.complain(f"no chip took the bytes sent on SPI({bus})")
        return (answer or bytes(len(data))) if read else b""

    def i2c_write(self, sda: int, scl: int, address: int, data: bytes, now: float) -> None:
        chip = self._i2c_chip(sda, scl, address, now)
        chip.write(bytes(data), now)
        if chip is self._power:
            self._settle(now)

    def i2c_read(self, sda: int, scl: int, address: int, count: int, now: float) -> bytes:
        return self._i2c_chip(sda, scl, address, now).read(count, now)

    def bitstream(self, pin: int, data: bytes, now: float) -> None:
        self._check_standing_pins()
        if not isinstance(self._display, Matrix) or pin != self.board.display.data:
            self._mcu.complain(f"pin {pin} has no LEDs on it")
        elif self._mcu.drive(pin) is None:
            self._mcu.complain(f"LED data was sent on pin {pin}, which is not an output")
        else:
            self._display.receive(bytes(data))

    def _listens(self, chip: CommandChip | Xpt2046, select: int | None, spi: SpiBus) -> bool:
        level = 0 if select is None else self._mcu.level(select)
        if level is None:
            chip.complain("its select line floats while its bus is in use")
        elif level == 0 and spi.hertz > chip.fastest_hertz:
            chip.complain(
                f"clocked at {spi.hertz / 1e6:.3g} MHz, over {chip.fastest_hertz / 1e6:g}"
            )
        elif level == 0 and spi.mode not in chip.spi_modes:
            chip.complain(f"it cannot follow SPI mode {spi.mode}")
        else:
            return level == 0
        return False

    def _send_to_display(self, display: CommandChip, data: bytes, now: float) -> None:
        at = self.board.display
        is_data = self._mcu.drive(at.dc)
        if not self._panel_powered:
            display.complain("bytes were sent while the panel has no power")
        elif is_data is None:
            display.complain("its D/C line floats")
        elif at.reset is not None and self._mcu.level(at.reset) is None:
            display.complain("its reset line floats")
        else:
            display.receive(data, bool(is_data), now)

    def _i2c_chip(self, sda: int, scl: int, address: int, now: float) -> I2cChip:
        for chip, at in ((self._touch, self.board.touch), (self._power, self.board.power)):
            wired = at is not None and (sda, scl) == (at.sda, at.scl)
            if wired and isinstance(chip, I2cChip) and chip.answers(address, now):
                return chip
        raise NoAck(address)

    def _check_standing_pins(self) -> None:
        """By the time that anything is drawn, these must have been seen to."""
        for pin, harm in self._facts.must_be_high.items():
            if self._mcu.drive(pin) != 1:
                self._mcu.complain(f"pin {pin} is not driven high, so {harm}")
        for pin in self.board.hold_low:
            if self._mcu.drive(pin) != 0:
                self._mcu.complain(f"pin {pin} is not driven low, as the board's table asks")
        if self.board.buzzer is not None and self._mcu.drive(self.board.buzzer) in (None, 1):
            self._mcu.complain(f"the buzzer on pin {self.board.buzzer} is not held low when quiet")

    def _panel_has_power(self) -> bool:
        if isinstance(self._power, Axp):
            return self._power.panel_powered
        return self._facts.panel_power is None or self._mcu.drive(self._facts.panel_power) == 1

    def _backlight(self) -> float:
        if isinstance(self._power, Axp):
            return self._power.backlight
        if self.board.backlight is None:
            return 1.0
        return self._lit(self.board.backlight.pin, self.board.backlight.active_low)

    def _lit(self, pin: int, active_low: bool) -> float:
        drive = self._mcu.drive(pin)
        if drive is None:
            return 0.0
        return 1.0 - drive if active_low else float(drive)

    def _settle(self, now: float) -> None:
        """Carry the pins' levels to the power, reset and select lines of the chips."""
        powered, light = self._panel_has_power(), self._backlight()
        if powered != self._panel_powered and not isinstance(self._display, Matrix):
            self._display.power_up(now)
        self._changes += (powered, light) != (self._panel_powered, self._light)
        self._panel_powered, self._light = powered, light
        held = isinstance(self._power, Axp) and self._power.panel_in_reset
        self._display.reset_line(held or self._mcu.drive(self.board.display.reset) == 0, now)
        if (at := self.board.touch) is None:
            return
        if isinstance(self._touch, Gt911):
            self._touch.irq_drive = self._mcu.drive(at.irq)
        if isinstance(self._touch, Capacitive):
            self._touch.reset_line(held or self._mcu.drive(at.reset) == 0, now)
        elif self._touch and self._mcu.drive(at.cs) != 0:
            self._touch.deselect()
