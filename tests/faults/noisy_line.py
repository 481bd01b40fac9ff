"""A loopback TCP hop that drops, flips and repeats bytes when told to."""

import socket
import threading
from contextlib import suppress


def damaged(data, random, share):
    """`data` with about this share of its bytes dropped, flipped or repeated."""
    out = bytearray()
    for byte in data:
        if random.random() >= share:
            out.append(byte)
        else:
            out += random.choice([b"", bytes([byte ^ 1 << random.randrange(8)]), bytes([byte]) * 2])
    return bytes(out)


class NoisyLine:
    """`alter` sees each run of bytes, and whether the board sent it."""

    def __init__(self, far_port):
        self.alter = lambda data, from_board: data
        self._far_port = far_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._open = []
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        for end in (self._listener, *self._open):
            _hang_up(end)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                try:
                    far = socket.create_connection(("127.0.0.1", self._far_port()))
                except OSError:
                    near.close()
                    continue
                self._open += [near, far]
                for ends in ((near, far, False), (far, near, True)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink, from_board):
        with suppress(OSError):
            while data := source.recv(4096):
                sink.sendall(self.alter(data, from_board))
        _hang_up(source)
        _hang_up(sink)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
