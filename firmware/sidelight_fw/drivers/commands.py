"""The four-wire command bus of every SPI display."""

from sidelight_fw.drivers.pins import output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class CommandBus:
    def __init__(self, wiring: "dict[str, Any]", spi: "Any") -> None:
        self._spi = spi
        self._select = output(wiring["cs"], 1)
        self._is_data = output(wiring["dc"], 1)
        self._command = bytearray(1)

    def send(self, command: int, data: "Any" = None) -> None:
        self._command[0] = command
        try:
            self._is_data(0)
            self._select(0)
            self._spi.write(self._command)
            self._is_data(1)
            if data:
                self._spi.write(data)
        finally:  # Ctrl-C must not leave the chip listening
            self._select(1)

    def send_all(self, script: str) -> None:
        """Commands in hex with spaces between them, each followed by its data: "3A55 29"."""
        for word in script.split():
            self.send(int(word[:2], 16), bytes.fromhex(word[2:]))
