"""The board's console input: the line, and the small ring that MicroPython empties it into."""

import math
from collections import deque

BYTE_SECONDS = 10 / 115_200
RING_BYTES = 259
_BURST_BYTES = 120  # the UART interrupts when its FIFO is this full, or the line falls quiet
_CTRL_C = 3


class Uart:
    """Behind a bridge chip a full ring drops bytes. Native USB holds the host back instead."""

    def __init__(self, native_usb: bool) -> None:
        self.received = 0  # counts of bytes
        self.sent = 0
        self.dropped = 0
        self.native_usb = native_usb
        self._line_free_at = 0.0
        self._on_the_line: deque[tuple[float, bytes]] = deque()
        self.reset()

    def reset(self) -> None:
        self.ring = bytearray()
        self.unread = 0  # taken from `ring` by the board's process, but still filling the real one
        self.interrupt_byte = _CTRL_C
        self.interrupted = False

    @property
    def backed_up(self) -> bool:
        """Whether the host's writes should block."""
        return len(self._on_the_line) > 32

    @property
    def next_arrival(self) -> float:
        held_back = self.native_usb and not self._room()
        return self._on_the_line[0][0] if self._on_the_line and not held_back else math.inf

    def set_interrupt(self, byte: int) -> None:
        """Which byte raises KeyboardInterrupt; -1 for none."""
        self.interrupt_byte = byte
        self.interrupted &= byte >= 0

    def put_on_line(self, data: bytes, now: float) -> None:
        self.received += len(data)
        for start in range(0, len(data), _BURST_BYTES):
            burst = data[start : start + _BURST_BYTES]
            takes = 0 if self.native_usb else len(burst) * BYTE_SECONDS
            self._line_free_at = max(self._line_free_at, now) + takes
            self._on_the_line.append((self._line_free_at, burst))

    def advance(self, now: float) -> None:
        while self._on_the_line and self.next_arrival <= now:
            at, burst = self._on_the_line.popleft()
            room = self._room()
            if self.native_usb and len(burst) > room:
                self._on_the_line.appendleft((at, burst[room:]))
                burst = burst[:room]
            if self.interrupt_byte >= 0 and self.interrupt_byte in burst:
                self.interrupted = True
                burst = burst.replace(bytes([self.interrupt_byte]), b"")
            self.ring += burst[:room]
            self.dropped += len(burst[room:])

    def take(self) -> bytes:
        data, self.unread = bytes(self.ring), len(self.ring)
        self.ring.clear()
        return data

    def _room(self) -> int:
        return RING_BYTES - len(self.ring) - self.unread
