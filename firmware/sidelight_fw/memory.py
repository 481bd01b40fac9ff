"""How much heap there is, and how it is shared out.

`gc.mem_free()` adds ESP-IDF's largest block, into which the heap grows when it is full. The radios
need that block, so here it never counts as free unless it is PSRAM.
"""

import gc

import esp32

_PSRAM_BYTES = 1_000_000
_DOUBLED_BYTES = 131_072  # the heap starts at 56 or 64 KB, and may double once beside a radio
_LEAST_FREE_BYTES = 16_896
_CRAMPED_BYTES, _ROOMY_BYTES = 39_936, 51_200  # before the paint buffer and the first screen
_RADIO_MARGIN_BYTES = 4096
_LEAST_BUFFER, _SMALL_BUFFER, _LARGE_BUFFER = 7680, 8704, 16_384
_MOST_GARBAGE_BYTES, _LEAST_GARBAGE_BYTES = 16_384, 1536  # between collections
_GAP_BYTES = 7168
_SLACK_BYTES = 2048  # the size is the sum of two readings, with garbage made in between


class Memory:
    """The sizes are bytes, as of the last `collect`."""

    def __init__(self, has_radio: bool) -> None:
        self.free = self.size = self.idf_free = self.idf_largest = self._spare = 0
        self._garbage = _MOST_GARBAGE_BYTES
        self._measure()
        self._allowed = max(self.size, _DOUBLED_BYTES)
        self._is_shared = has_radio and self.idf_largest < _PSRAM_BYTES

    @property
    def can_cache(self) -> bool:
        return self._spare >= _LEAST_FREE_BYTES + self._is_shared * _RADIO_MARGIN_BYTES

    def paint_buffer(self) -> bytearray:
        """Taken once, before the first screen: a used heap has no such gap."""
        if self._spare < _CRAMPED_BYTES:
            return bytearray(_LEAST_BUFFER)
        is_roomy = self._spare >= _ROOMY_BYTES and not self._is_shared
        return bytearray(_LARGE_BUFFER if is_roomy else _SMALL_BUFFER)

    def collect(self) -> None:
        """The less heap there has been, the sooner garbage is collected from now on.

        What lasts would otherwise land wherever the garbage had got to, and break up the last gap.
        """
        self._measure()
        self._garbage = max(_LEAST_GARBAGE_BYTES, min(self._garbage, self._spare - _GAP_BYTES))
        gc.threshold(self._garbage)

    def has_overgrown(self) -> bool:
        """Whether the heap has taken memory that a radio needs. It says so once."""
        grown = self.size > self._allowed + _SLACK_BYTES
        self._allowed = max(self.size, _DOUBLED_BYTES)
        return grown and self._is_shared

    def _measure(self) -> None:
        gc.collect()
        self.idf_free = self.idf_largest = 0
        for _, free, largest, _ in esp32.idf_heap_info(esp32.HEAP_DATA):
            self.idf_free += free
            self.idf_largest = max(self.idf_largest, largest)
        self._spare = self.free = max(0, gc.mem_free() - self.idf_largest)
        self.size = self.free + gc.mem_alloc()
        if self.idf_largest >= _PSRAM_BYTES:
            self._spare += self.idf_largest
        elif 2 * self.size <= _DOUBLED_BYTES:
            self._spare += self.size
