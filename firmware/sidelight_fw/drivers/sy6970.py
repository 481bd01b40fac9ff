"""SY6970 charger, used only to measure the cell. How it charges is left as it is."""

from micropython import const

from sidelight_fw.drivers.battery import percent_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from machine import I2C

_ADDRESS = const(0x6A)
_ADC_CONTROL = const(0x02)
_START_ONE_READING = const(0x80)
_CELL_VOLTAGE = const(0x0E)


class Driver:
    def __init__(self, i2c: "I2C") -> None:
        self._i2c = i2c
        try:
            self._measure()
        except OSError:  # the display works without it
            pass

    def battery_percent(self) -> "int | None":
        """A reading takes up to a second, so this gives the last and starts the next."""
        steps = self._i2c.readfrom_mem(_ADDRESS, _CELL_VOLTAGE, 1)[0] & 0x7F
        self._measure()
        return percent_at(2304 + 20 * steps)

    def _measure(self) -> None:
        control = self._i2c.readfrom_mem(_ADDRESS, _ADC_CONTROL, 1)[0]
        self._i2c.writeto_mem(_ADDRESS, _ADC_CONTROL, bytes((control | _START_ONE_READING,)))
