"""`esp32`'s account of the memory that lies outside Python's heap."""

from sidelight_sim.chip import Chip

# Free bytes and the largest block, as an emulated ESP32 has them once the firmware is loaded.
_WITHOUT_RADIO, _WITH_RADIO = (82_096, 53_248), (36_000, 32_768)
_PSRAM_BYTES = 4_000_000


class Esp32:
    HEAP_DATA = 4

    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    def idf_heap_info(self, capabilities: int) -> list[tuple[int, int, int, int]]:
        """Each region's size, free bytes, largest block and least ever free."""
        free, largest = _WITH_RADIO if self._chip.air.is_in_use else _WITHOUT_RADIO
        regions = [(113_840, free, largest, free)]
        return regions + [(_PSRAM_BYTES,) * 4] * self._chip.has_psram
