"""The simulated ESP32: it runs the firmware's process and answers it, on the board's clock."""

import math
import threading
import traceback
from collections.abc import Callable
from pathlib import Path

from sidelight.boards.schema import Board
from sidelight_sim.air import Air
from sidelight_sim.circuit import Circuit
from sidelight_sim.clock import Clock
from sidelight_sim.hands import Hands
from sidelight_sim.interpreter import Interpreter, Message, Process
from sidelight_sim.modules.files import Flash
from sidelight_sim.modules.runtime import Runtime
from sidelight_sim.proxies import INTERRUPT, Proxied
from sidelight_sim.standins import core
from sidelight_sim.uart import BYTE_SECONDS, Uart

LARGEST_BUFFER = 16 * 1024
_SLOWER = 75  # an ESP32 against a desktop, by pystone
_CALL_SECONDS = 20e-6
_PROXY_SECONDS = 10e-6  # of the host's, that each call spends outside the firmware
_LONGEST_CHARGE = 1.0
# CPython's work is charged at flat rates: for each call, and for painting what it sends.
_WORK_PER_CALL, _WORK_PER_BYTE = 100e-6, 0.3e-6
_BOOT_SECONDS = 0.3
_LONGEST_STRIDE = 0.1  # seconds
_CONSOLE = ("wait_for_input", "write")
_ESPRESSIF_USB = "303a:"
# What the boot ROM prints, after the rubbish of a line that is still settling.
_BOOT_NOISE = (
    b"\x00\xfe\xe0#\x1c\xffets Jul 29 2019 12:21:46\r\n\r\n"
    b"rst:0x1 (POWERON_RESET),boot:0x13 (SPI_FAST_FLASH_BOOT)\r\n"
    b"configsip: 0, SPIWP:0xee\r\nmode:DIO, clock div:2\r\nentry 0x400805b0\r\n\x1b[0m"
)


class Chip:
    """`run` has a thread to itself. Others hold `lock` to touch anything, and notify it."""

    def __init__(
        self, board: Board, interpreter: Interpreter, serial: int, transmit: Callable[[bytes], None]
    ) -> None:
        self.board, self.interpreter = board, interpreter
        self.unique_id = b"SIM" + serial.to_bytes(3)
        self.has_psram = "SPIRAM" in board.build
        self.air = Air()
        self.watchdog_at = math.inf
        self.lock = threading.Condition()
        self.circuit = Circuit(board)
        self.clock = Clock(1.0)
        self.hands = Hands()
        self.uart = Uart(any(usb.lower().startswith(_ESPRESSIF_USB) for usb in board.usb[:1]))
        self.boots = 0
        self.faults: list[str] = []
        self.largest_buffer = 0
        self.powered = True
        self.in_repl = False
        self._transmit = transmit
        self._process: Process | None = None
        self._booted_at = 0.0
        self._raw_after_soft_reset: bool | None = None
        self._heap_report_follows = False
        self._cut = self._closed = False

    @property
    def now(self) -> float:
        return self.clock.now

    @property
    def uptime(self) -> float:
        return self.clock.now - self._booted_at

    def run(self, root: Path, rom: Path | None) -> None:
        while not self._closed:
            try:
                self._raw_after_soft_reset = False if self._reset() else None
                while self._raw_after_soft_reset is not None and not self._cut:
                    self.flash = Flash(root, rom)
                    self._run_process(Process(self.interpreter, rom))
            except Exception:
                self.faults.append(traceback.format_exc())
                self.powered = False

    def restart(self, powered: bool = True, for_good: bool = False) -> None:
        """Stop the processor wherever it is."""
        with self.lock:
            self._cut, self.powered, self._closed = True, powered, self._closed or for_good
            if self._process:
                self._process.kill()
            self.lock.notify_all()

    def soft_reset(self, raw: bool) -> None:
        self.send(b"MPY: soft reboot\r\n")
        self.air.reset(hard=False)
        self._raw_after_soft_reset = raw

    def spend(self, seconds: float) -> None:
        self._pass_time(self.now + seconds, lambda: False)

    def sleep(self, seconds: float) -> None:
        # One as long as this is no part of painting, so the glass is at rest.
        self._pass_time(self.now + seconds, lambda: self.uart.interrupted, idle=seconds >= 0.1)

    def wait_for_input(self, milliseconds: int) -> bytes:
        """A negative time waits for ever."""
        uart = self.uart
        until = math.inf if milliseconds < 0 else self.now + milliseconds / 1000
        self._pass_time(until, lambda: uart.ring or uart.interrupted, idle=milliseconds != 0)
        return b"" if uart.interrupted else uart.take()

    def send(self, data: bytes) -> None:
        self.spend(len(data) * BYTE_SECONDS)
        if not self._cut:
            self.uart.sent += len(data)
            self._transmit(data)

    def expect_heap_report(self) -> None:
        self._heap_report_follows = True

    def saw_buffer(self, size: int) -> None:
        if size > max(self.largest_buffer, LARGEST_BUFFER):
            self.faults.append(f"A buffer of {size} bytes may find no room in a board's heap.")
        self.largest_buffer = max(self.largest_buffer, size)

    def _reset(self) -> bool:
        """Return whether the processor then starts."""
        with self.lock:
            self._cut = self._closed
            self.circuit.reset(self.now)
            self.air.reset(hard=True)
            self.watchdog_at = math.inf
            if not self.powered:
                self._pass_time(math.inf, lambda: False, idle=True)
                return False
            self.send(_BOOT_NOISE)
            self.spend(_BOOT_SECONDS)
            self.uart.reset()
            self._booted_at = self.now
            self.boots += not self._cut
            return True

    def _run_process(self, process: Process) -> None:
        try:
            with self.lock:
                self._process, self._heap_report_follows, self.in_repl = process, False, False
                objects = Proxied(Runtime(self, bool(self._raw_after_soft_reset)))
                self._raw_after_soft_reset = None
            while not self._cut and (message := process.receive()):
                with self.lock:
                    self._serve(process, objects, message)
                if self._raw_after_soft_reset is not None:
                    return
                if self._heap_report_follows:
                    self._heap_report_follows = False
                    self.saw_buffer(process.read_heap_report())
        finally:
            with self.lock:
                self._process = None
            last_words = process.end()
        if not self._cut:
            self.faults.append(f"The board's interpreter stopped.\n{last_words}")
            self.powered = False

    def _serve(self, process: Process, objects: Proxied, message: Message) -> None:
        size = sum(len(each) for each in message.call.arguments if type(each) is bytearray)
        self.saw_buffer(size)
        if self.in_repl and self.uart.interrupt_byte < 0:
            work = 0.0  # a board's prompt is written in C
        elif self.interpreter.micropython:
            work = min(max(0, message.used - _PROXY_SECONDS) * _SLOWER, _LONGEST_CHARGE)
        else:
            work = _WORK_PER_CALL + size * _WORK_PER_BYTE
        self.spend(_CALL_SECONDS + work)
        self.uart.unread = message.unread
        if self._cut:
            return
        reply = objects.answer(message.call)
        if not message.awaited:
            if reply.kind == core.ERROR:
                self.faults.append(f"{message.call.name}() failed: {reply.data.decode()}")
        elif self._raw_after_soft_reset is None:
            # Not into the stand-ins' own errands: `import` would take it for a missing file.
            if self.uart.interrupted and (message.call.handle or message.call.name in _CONSOLE):
                reply, self.uart.interrupted = INTERRUPT, False
                self.circuit.interrupt()
            process.reply(reply)

    def _pass_time(self, until: float, enough: Callable[[], object], idle: bool = False) -> None:
        clock, uart = self.clock, self.uart
        while not self._cut:
            uart.advance(clock.now)
            if clock.now >= self.watchdog_at:
                self.restart()
                return
            if clock.now >= until or enough():
                return
            if idle:
                self.hands.step(clock.now)
            goal = min(until, clock.now + _LONGEST_STRIDE, uart.next_arrival)
            early = clock.real_seconds_until(goal)
            if early > 0.002 and self.lock.wait(early):
                goal = min(goal, uart.next_arrival, clock.due())
            clock.now = max(clock.now, goal)
