"""The outside world of `sidelight flash`: a cable, a bootloader, USB and a download site."""

import hashlib
import os
import random
import select
import socket
import struct
import threading
import zlib
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

from serial.tools.list_ports_common import ListPortInfo

from sidelight.boards.catalogue import find_board
from sidelight_fw import wire
from sidelight_sim.interpreter import install_firmware
from tests.support.commands import sidelight
from tests.support.simulated import simulated

FLASH_BYTES = 1024 * 1024
RACE = 200


def usb_port(device, usb_id="1a86:7523", serial=None, location="1-2"):
    port = ListPortInfo(device, skip_link_detection=True)
    port.vid, port.pid = (int(half, 16) for half in usb_id.split(":"))
    port.serial_number, port.location, port.description = serial, location, "USB Serial"
    return port


def image_for(chip_id=0, offset=0x1000, version="1.29.0"):
    """Laid out as MicroPython's .bin files are: a bootloader, then the partition table."""
    header = struct.pack("<BBBBI", 0xE9, 1, 2, 0x20, 0x40080000)
    header += struct.pack("<B3xHBHH4xB", 0xEE, chip_id, 0, 0, 0xFFFF, 0)
    segment = struct.pack("<II", 0x40080000, 4) + bytes(4)
    bootloader = (header + segment).ljust(47, b"\0") + b"\xef"
    app = f"MicroPython v{version} on ".encode() + random.Random(1).randbytes(9975)
    return bootloader.ljust(0x8000 - offset, b"\xff") + b"\xaa\x50" + app


@contextmanager
def download_site(pages):
    """Serve `pages` by path on loopback; a pair is content and a false length. Gives the URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in pages:
                return self.send_error(404)
            page = pages[self.path]
            content, length = page if isinstance(page, tuple) else (page, len(page))
            self.send_response(200)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            return self.wfile.write(content)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()


class Bootloader:
    """A classic ESP32's ROM and esptool's stub, as far as esptool can tell."""

    def __init__(self, size=FLASH_BYTES):
        self.flash = bytearray(random.Random(2).randbytes(4096) * (size // 4096))
        self.written = False
        self.failing_reads = 0  # so many of the next backups arrive damaged
        self.takes_stub = True  # not through macOS's own driver for a CH9102
        self._stub = False
        self._unread = b""

    def feed(self, data):
        *frames, self._unread = (self._unread + data).split(b"\xc0")
        replies = []
        for frame in frames:
            frame = frame.replace(b"\xdb\xdc", b"\xc0").replace(b"\xdb\xdd", b"\xdb")
            if len(frame) >= 8:  # shorter ones acknowledge a read
                replies += self._answer(frame[1], frame[8:])
        escaped = (x.replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc") for x in replies)
        return b"".join(b"\xc0" + reply + b"\xc0" for reply in escaped)

    def _answer(self, command, data):
        def reply(value=0, body=b"", status=b"\0\0"):
            body += status + (b"" if self._stub else b"\0\0")
            return [struct.pack("<BBHI", 1, command, len(body), value) + body]

        words = struct.unpack_from(f"<{min(4, len(data) // 4)}I", data)
        match command:
            case 0x08:  # sync
                self._stub = False
                return reply(0x20120707) * 8
            case 0x0A:  # read a register: chip, flash id, crystal
                flash_id = (len(self.flash).bit_length() - 1) << 16 | 0x40EF
                known = {0x40001000: 0x00F01D83, 0x3FF42080: flash_id, 0x3FF40014: 347}
                return reply(known.get(words[0], 0))
            case 0x07 if not self.takes_stub:
                return reply(status=b"\x01\x07")
            case 0x14:  # security information, which this chip does not have
                return reply(status=b"\x01\x05")
            case 0x06:  # run the stub
                started, self._stub = reply(), True
                return [*started, b"OHAI"]
            case 0xD0:  # erase
                self.flash[:] = b"\xff" * len(self.flash)
            case 0x10:  # begin a compressed write
                self._at, self._inflater = words[3], zlib.decompressobj()
            case 0x11:
                plain = self._inflater.decompress(data[16:])
                self.flash[self._at : self._at + len(plain)] = plain
                self._at += len(plain)
                self.written = True
            case 0x13:
                return reply(body=hashlib.md5(self.flash[words[0] : words[0] + words[1]]).digest())
            case 0xD2:  # read
                content = bytes(self.flash[words[0] : words[0] + words[1]])
                pieces = [content[at : at + words[2]] for at in range(0, len(content), words[2])]
                if self.failing_reads:
                    self.failing_reads -= 1
                    return [*reply(), pieces[0][:-9]]
                return [*reply(), *pieces, hashlib.md5(content).digest()]
        return reply()


@contextmanager
def on_terminal(bootloader):
    """Its port as a pty, from which esptool reads a hundred times faster than from a socket."""
    import tty

    near, far = os.openpty()
    tty.setraw(far)

    def serve():
        with suppress(OSError):
            while data := os.read(near, 65536):
                os.write(near, bootloader.feed(data))

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield os.ttyname(far)
    finally:
        os.close(far)
        thread.join()
        os.close(near)


class Cable:
    """A port that leads to a simulated board on a socket, and can be pulled or made noisy.

    With a `bootloader`, the board is silent until esptool has written to that.
    """

    def __init__(self, board=None, bootloader=None):
        self.pull_when = lambda sent: False
        self.garble = lambda data: data
        self.sent = b""
        self.opened = self.closed = 0
        self.chatter = b""  # what a device that is no board keeps saying
        self._board, self._bootloader = board, bootloader
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"
        self._closing = False
        self._thread = threading.Thread(target=self._serve)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closing = True
        self._thread.join()
        self._listener.close()

    def _serve(self):
        while not self._closing:
            if select.select([self._listener], [], [], 0.02)[0]:
                with suppress(OSError), ExitStack() as stack:
                    host, board = stack.enter_context(self._listener.accept()[0]), None
                    self.opened += 1
                    stack.callback(self._count_closing)
                    if self._board and (not self._bootloader or self._bootloader.written):
                        address = ("127.0.0.1", int(self._board.port.rpartition(":")[2]))
                        board = stack.enter_context(socket.create_connection(address))
                    self._carry(host, board)

    def _count_closing(self):
        self.closed += 1

    def _carry(self, host, board):
        ends = [host, board] if board else [host]
        for end in ends:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while not self._closing:
            host.sendall(self.chatter)
            for end in select.select(ends, [], [], 0.02)[0]:
                if not (data := end.recv(65536)):
                    return
                if hasattr(socket, "TCP_QUICKACK"):  # or each small write waits 40 ms
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
                if end is board:
                    host.sendall(data)
                    continue
                self.sent += data
                if self.pull_when(self.sent):
                    self._board.lose_power()
                    return
                if board:
                    board.sendall(self.garble(data))
                elif self._bootloader:
                    host.sendall(self._bootloader.feed(data))


@contextmanager
def board_to_flash(root, board="cyd", micropython=None, installed=None, **options):
    """A simulated board whose clock races at its prompt. `installed` is a board id, or empty."""
    if installed:
        install_firmware(root, find_board(installed), compiled=True)
    with simulated(board, micropython, root=root, speed=RACE, **options) as device:

        def pace(data, from_board):
            if from_board and wire.read_hello(data.strip()):
                device.set_speed(1)
            elif not from_board and b"\x03" in data:
                device.set_speed(RACE)

        device.listeners.append(pace)
        wait_for_boot(device)
        yield device


def wait_for_boot(device, since=0):
    signs = (b">>> ", b"Traceback", b'"protocol"')
    device.wait_until(lambda: any(sign in device.wire.console[since:] for sign in signs))


def power_up(device):
    since = len(device.wire.console)
    device.reset()
    wait_for_boot(device, since)


def flash(*arguments, pages=None, **options):
    """The command's output. It can download only `pages`, from loopback."""
    with download_site(pages or {}) as site:
        return sidelight("flash", "--mirror", site, *arguments, **options).output


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}
