"""Power chips: the Core2's two kinds, which also feed its processor, and a battery charger."""

from sidelight_sim.chips.base import I2cChip

BATTERY_VOLTS = 3.9
_CHARGING_VOLTS = 4.208
_DARKEST_VOLTS, _BRIGHTEST_VOLTS = 2.4, 3.3


class _Registers(I2cChip):
    address = 0
    on_usb = False
    _at_power_up: tuple[tuple[int, int], ...] = ()
    # By register, the bits that may be changed. The rest feed the processor or charge the battery.
    _free_bits: tuple[tuple[int, int], ...] = ()

    def __init__(self, complaints: list[str]) -> None:
        super().__init__(type(self).__name__.upper(), complaints)
        self._values = bytearray(256)
        for register, value in self._at_power_up:
            self._values[register] = value
        self._pointer = 0

    def answers(self, address: int, now: float) -> bool:
        return address == self.address

    def write(self, data: bytes, now: float) -> None:
        if len(data) > 2:
            self.complain("only one register can be written at a time")
        if data:
            self._pointer = data[0]
        if len(data) > 1:
            register, value = data[:2]
            changed = self._values[register] ^ value
            if harmful := changed & ~dict(self._free_bits).get(register, 0):
                self.complain(f"bits {harmful:02X} of register {register:02X} must be left alone")
            self._values[register] = value
            self._written(register, now)

    def read(self, count: int, now: float) -> bytes:
        return bytes(self._values[(self._pointer + at) & 0xFF] for at in range(count))

    def _written(self, register: int, now: float) -> None:
        raise NotImplementedError


class Axp(_Registers):
    address = 0x34

    @property
    def panel_powered(self) -> bool:
        raise NotImplementedError

    @property
    def panel_in_reset(self) -> bool:
        raise NotImplementedError

    @property
    def backlight_volts(self) -> float:
        raise NotImplementedError

    @property
    def backlight(self) -> float:
        level = (self.backlight_volts - _DARKEST_VOLTS) / (_BRIGHTEST_VOLTS - _DARKEST_VOLTS)
        return min(1.0, max(0.0, level))

    def _written(self, register: int, now: float) -> None:
        if self.backlight_volts > _BRIGHTEST_VOLTS + 0.01:
            self.complain(f"the backlight gets {self.backlight_volts:.2f} V, over its 3.3")


class Axp192(Axp):
    _BATTERY = round(BATTERY_VOLTS / 0.0011)
    _at_power_up = (
        *((0x00, 0x30), (0x01, 0x20), (0x03, 0x03), (0x12, 0x41), (0x26, 0x68), (0x27, 0x48)),
        *((0x28, 0xCF), (0x33, 0xC8), (0x78, _BATTERY >> 4), (0x79, _BATTERY & 15), (0x82, 0x83)),
    )
    # In 12, bit 0 is the processor's rail and bit 3 the vibration motor's.
    _free_bits = (
        (0x12, 0x06),
        (0x27, 0x7F),
        (0x28, 0xF0),
        (0x82, 0x7C),
        (0x95, 0x8D),
        (0x96, 0x02),
    )

    @property
    def panel_powered(self) -> bool:
        return bool(self._values[0x12] & 0x04) and self._values[0x28] >> 4 >= 0xA

    @property
    def panel_in_reset(self) -> bool:
        return self._values[0x95] & 0x8C == 0x84 and not self._values[0x96] & 0x02

    @property
    def backlight_volts(self) -> float:
        return 0.7 + 0.025 * (self._values[0x27] & 0x7F) if self._values[0x12] & 0x02 else 0.0


class Axp2101(Axp):
    _BATTERY = round(BATTERY_VOLTS * 1000)
    _at_power_up = (
        *((0x00, 0x28), (0x03, 0x4A), (0x30, 0x03), (0x34, _BATTERY >> 8), (0x35, _BATTERY & 255)),
        *((0x80, 0x01), (0x82, 0x12), (0x84, 0x6A), (0x90, 0x21), (0x96, 0x1C), (0xA4, 65)),
    )
    # In 90, bit 7 is the vibration motor's rail and bit 2 the speaker's.
    _free_bits = ((0x30, 0x1C), (0x80, 0x04), (0x90, 0x1A), (0x96, 0x1F))

    @property
    def panel_powered(self) -> bool:
        return bool(self._values[0x90] & 0x08)

    @property
    def panel_in_reset(self) -> bool:
        return not self._values[0x90] & 0x02

    @property
    def backlight_volts(self) -> float:
        return 0.5 + 0.1 * (self._values[0x96] & 0x1F) if self._values[0x90] & 0x10 else 0.0


class Sy6970(_Registers):
    """The battery's voltage reads as its floor until a conversion has been asked for and ended."""

    address = 0x6A
    _at_power_up = ((0x00, 0x48), (0x02, 0x1D), (0x03, 0x1A), (0x04, 0x20), (0x07, 0x9D))
    _free_bits = ((0x02, 0xC0), (0x03, 0x40), (0x07, 0x30))
    _converted_at: float | None = None
    _volts = BATTERY_VOLTS

    def read(self, count: int, now: float) -> bytes:
        self._values[0x0B] = 0x24 if self.on_usb else 0
        if self._converted_at is not None and now >= self._converted_at:
            self._values[0x02] &= 0x7F
            self._values[0x0E] = round((self._volts - 2.304) / 0.020)
        return super().read(count, now)

    def _written(self, register: int, now: float) -> None:
        if register == 0x02 and self._values[register] & 0xC0:
            self._converted_at = now + 0.1
            self._volts = _CHARGING_VOLTS if self.on_usb else BATTERY_VOLTS


AXP_KINDS = {"axp192": Axp192, "axp2101": Axp2101}
