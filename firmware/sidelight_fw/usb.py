"""The console as a link. Ctrl-C stays on, so mpremote always gets the REPL."""

import select
import sys
import time

_EAGER_MS = 15  # for the next piece of a message
_STALL_MS = 150


class UsbLink:
    name = "usb"

    def __init__(self) -> None:
        self._poller = select.poll()
        self._poller.register(sys.stdin, select.POLLIN)
        self._byte = bytearray(1)
        self._buffer = bytearray(256)
        self._has_just_read = False
        # Native USB that is unplugged with its port open holds each write for 500 ms.
        self.is_stalled = False

    def wait(self, milliseconds: int) -> bool:
        """Sleep until a byte has come or the time is up."""
        # A poll that sleeps notices a byte only at the next 10 ms tick. A short sleep is exact.
        for _ in range(min(milliseconds, _EAGER_MS) if self._has_just_read else 0):
            for _ in self._poller.ipoll(0):
                return True
            time.sleep_ms(1)
            milliseconds -= 1
        for _ in self._poller.ipoll(milliseconds):
            return True
        return False

    def read(self) -> bytes:
        # A read blocks until it is complete, so only one byte at a time is safe.
        ready, read_into = self._poller.ipoll, sys.stdin.buffer.readinto
        byte, buffer = self._byte, self._buffer
        count = 0
        while count < len(buffer):
            for _ in ready(0):
                break
            else:
                break
            read_into(byte)
            buffer[count] = byte[0]
            count += 1
        self._has_just_read = count > 0
        return bytes(buffer[:count]) if count else b""

    def write(self, data: bytes) -> None:
        began = time.ticks_ms()
        sys.stdout.buffer.write(data)
        self.is_stalled = time.ticks_diff(time.ticks_ms(), began) > _STALL_MS
