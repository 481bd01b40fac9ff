"""The console as a link. Ctrl-C stays on, so mpremote always gets the REPL."""

import select
import sys


class UsbLink:
    name = "usb"

    def __init__(self) -> None:
        self._poller = select.poll()
        self._poller.register(sys.stdin, select.POLLIN)
        self._byte = bytearray(1)
        self._buffer = bytearray(256)

    def wait(self, milliseconds: int) -> bool:
        """Sleep until a byte has come or the time is up."""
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
        return bytes(buffer[:count]) if count else b""

    def write(self, data: bytes) -> None:
        sys.stdout.buffer.write(data)
