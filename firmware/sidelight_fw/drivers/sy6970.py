"""SY6970 charger, used only to measure the cell. How it charges is left as it is.

Checked against: XPowersLib; LilyGo's power example. In doubt: it charges at its own defaults, where
LilyGo's example sets a current.
"""

from micropython import const

from sidelight_fw.drivers.battery import percent_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from machine import I2C

_ADDRESS = const(0x6A)
_ADC_CONTROL = const(0x02)
_START_ONE_READING = const(0x80)
_STATUS = const(0x0B)
_SUPPLY_BITS = const(0xE0)
_CELL_VOLTAGE = const(0x0E)


class Driver:
    def __init__(self, i2c: "I2C") -> None:
        self._i2c = i2c
        self._of_cell = False
        try:
            self._measure()
        except OSError:  # the display works without it
            pass

    def battery_percent(self) -> "int | None":
        """A reading takes up to a second, so this gives the last and starts the next."""
        steps, of_cell = self._read(_CELL_VOLTAGE) & 0x7F, self._of_cell
        self._measure()
        return percent_at(2304 + 20 * steps) if of_cell and self._of_cell else None

    def _measure(self) -> None:
        # On USB it reads its own charging voltage, even with no cell.
        self._of_cell = not self._read(_STATUS) & _SUPPLY_BITS
        control = self._read(_ADC_CONTROL) | _START_ONE_READING
        self._i2c.writeto_mem(_ADDRESS, _ADC_CONTROL, bytes((control,)))

    def _read(self, register: int) -> int:
        return self._i2c.readfrom_mem(_ADDRESS, register, 1)[0]
