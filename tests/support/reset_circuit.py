"""The two transistors between a USB bridge's DTR and RTS and an ESP32's EN and BOOT pins.

A pty has no such lines, so the port is an RFC 2217 server, which pyserial and esptool can dial.
"""

import socket
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import serial
from serial.rfc2217 import PortManager


class ResetCircuit:
    """Without its capacitor, EN rises before BOOT has fallen, as on many a Cheap Yellow Display."""

    def __init__(self, bootloader, has_capacitor=True):
        self.is_boot_held = False
        self.in_bootloader = False
        self._bootloader, self._has_capacitor = bootloader, has_capacitor
        self._dtr = self._rts = self._is_rising = False
        self._output = b""
        # The rest of what PortManager expects of a port.
        self.baudrate, self.bytesize, self.parity, self.stopbits = 115200, 8, serial.PARITY_NONE, 1
        self.xonxoff = self.rtscts = self.cts = self.dsr = self.ri = self.cd = False
        self.reset_input_buffer = self.reset_output_buffer = lambda: None

    dtr = property(lambda self: self._dtr, lambda self, on: self._set_lines(on, self._rts))
    rts = property(lambda self: self._rts, lambda self, on: self._set_lines(self._dtr, on))

    def exchange(self, data):
        if data and self._is_rising:
            self._start()
        output, self._output = self._output, b""
        return output + (self._bootloader.feed(data) if self.in_bootloader else b"")

    def _set_lines(self, dtr, rts):
        if (dtr, rts) == (self._dtr, self._rts):
            return
        was_in_reset = self._rts and not self._dtr
        self._dtr, self._rts = dtr, rts
        if rts and not dtr:
            self.in_bootloader = self._is_rising = False
        elif was_in_reset and self._has_capacitor:
            self._is_rising = True
        elif was_in_reset or self._is_rising:
            self._start()

    def _start(self):
        self._is_rising = False
        self.in_bootloader = self.is_boot_held or (self._dtr and not self._rts)
        mode = b"0x3 waiting for download" if self.in_bootloader else b"0x13 (SPI_FAST_FLASH_BOOT)"
        self._output += b"rst:0x1 (POWERON_RESET),boot:" + mode + b"\r\n"


@contextmanager
def on_network(circuit):
    def serve():
        while True:
            try:
                host = listener.accept()[0]
            except OSError:
                return
            with host, suppress(OSError):
                host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                manager = PortManager(circuit, SimpleNamespace(write=host.sendall))
                while data := host.recv(65536):
                    reply = circuit.exchange(b"".join(manager.filter(data)))
                    host.sendall(reply.replace(b"\xff", b"\xff\xff"))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"rfc2217://127.0.0.1:{listener.getsockname()[1]}"
