"""The process that a simulated board's firmware runs in, and the files that it starts from."""

import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from sidelight.boards.bundle import main_py, slot_files
from sidelight.boards.compiler import bytecode
from sidelight.boards.constants import with_constants_inlined
from sidelight.boards.schema import Board
from sidelight.errors import UserError
from sidelight_sim.proxies import Call, Reply, read_call
from sidelight_sim.standins import core

HEAP_KB = 160  # of 64-bit objects, which leaves a little less free than an ESP32 has
_STANDINS = Path(__file__).parent / "standins"
_FOR_CPYTHON = ("__init__", "on_cpython", "framebuf", "cryptolib")
_CALL = struct.Struct(core.CALL)
_HEAP_BLOCK = 32  # bytes, in 64-bit MicroPython


@dataclass(frozen=True)
class Interpreter:
    """Real MicroPython if its path is given, or else this CPython, which has no heap cap."""

    micropython: Path | None = None
    heap_kb: int = HEAP_KB


class Message(NamedTuple):
    call: Call
    unread: int  # console bytes that the firmware has yet to take from the ring
    used: float  # seconds of the host's processor, since the last message
    awaited: bool


class Process:
    """One run of the board's processor, from a reset to the next."""

    def __init__(self, interpreter: Interpreter, rom: Path | None) -> None:
        environment = dict(os.environ)
        if interpreter.micropython:
            environment["MICROPYPATH"] = str(rom)
            start = "import on_micropython; on_micropython.main()"
            heap = f"heapsize={interpreter.heap_kb}k"
            command = [str(interpreter.micropython), "-X", heap, "-c", start]
        else:
            command = [sys.executable, "-P", "-m", "sidelight_sim.standins.on_cpython"]
        self._last_words = b""
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `end`)
        self._child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=environment,
            # The terminal's Ctrl-C is meant for the simulator, not for the board.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._child.stdin and self._child.stdout
        self._to, self._from = self._child.stdin, self._child.stdout

    def receive(self) -> Message | None:
        """None once the process has ended."""
        head = self._from.read(_CALL.size)
        if len(head) < _CALL.size:
            return None
        if head == core.TRACEBACK:
            text = b"".join(takewhile(core.TRACEBACK_END.__ne__, self._from))
            return Message(Call(0, "traceback", [bytearray(text)], {}), 0, 0, awaited=False)
        unread, microseconds, awaited, length = _CALL.unpack(head)
        if awaited > 1:  # text, which is how MicroPython reports that it cannot go on
            self._last_words = head + self._from.read()
            return None
        try:
            call = read_call(self._read(length), self._read)
        except EOFError:
            return None
        return Message(call, unread, microseconds / 1e6, bool(awaited))

    def read_heap_report(self) -> int:
        """The size of the largest allocation, from what `micropython.mem_info()` prints."""
        for line in self._from:
            if blocks := re.search(rb"max blk sz: (\d+)", line):
                return int(blocks[1]) * _HEAP_BLOCK
        return 0

    def reply(self, reply: Reply) -> None:
        with suppress(OSError):  # it has ended, as `receive` will say
            self._to.write(struct.pack(core.REPLY, reply.kind, reply.number, len(reply.data)))
            self._to.write(reply.data)
            self._to.flush()

    def _read(self, count: int) -> bytes:
        data = self._from.read(count)
        if len(data) < count:
            raise EOFError
        return data

    def kill(self) -> None:
        self._child.kill()

    def end(self) -> str:
        """Return what it said as it failed, if it did."""
        self._child.kill()
        self._child.wait()
        with suppress(OSError):
            self._to.close()
        self._from.close()
        with self._errors as errors:
            errors.seek(0)
            return (self._last_words + errors.read()).decode(errors="replace")


def check_micropython(path: Path) -> None:
    probe = "import sys; print(sys.implementation.name, sys.implementation._mpy & 255)"
    try:
        answer = subprocess.run(
            [path, "-c", probe], stdin=subprocess.DEVNULL, capture_output=True, timeout=20
        ).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UserError(f"Cannot run {path}: {error}") from error
    if answer.split() != [b"micropython", b"6"]:
        raise UserError(f"{path} is not the unix port of MicroPython 1.29.")


def install_firmware(root: Path, board: Board, compiled: bool) -> None:
    """Put into a board's root folder what `sidelight flash` puts on a board."""
    files = {f"sidelight/a/{name}": data for name, data in slot_files(board, compiled).items()}
    shutil.rmtree(root / "sidelight" / "a", ignore_errors=True)
    for name, data in (files | {"sidelight/slot": b"a", "main.py": main_py()}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)


def compile_standins(folder: Path) -> Path:
    """Compiling them on the board would take the firmware's heap, as would line numbers."""
    folder.mkdir()
    paths = [path for path in _STANDINS.glob("*.py") if path.stem not in _FOR_CPYTHON]
    sources = with_constants_inlined({path.stem: path.read_bytes() for path in paths})
    for name, source in sources.items():
        (folder / f"{name}.mpy").write_bytes(bytecode("<stand-in>", source, "-O3"))
    return folder
