"""The simulated ESP32: its clock, console, radios and pins, as the built-in modules use them."""

import math
import threading
from collections.abc import Callable
from dataclasses import replace

from sidelight.boards.schema import Board
from sidelight_sim.air import Air
from sidelight_sim.circuit import Circuit
from sidelight_sim.clock import Clock
from sidelight_sim.flash import Flash
from sidelight_sim.interpreter import Interpreter, Process
from sidelight_sim.uart import BYTE_SECONDS, Uart
from sidelight_sim.user_input import UserInput

LARGEST_BUFFER = 16 * 1024
_LONGEST_STRIDE = 0.1  # seconds
_PSRAM_KB = 512  # of its several megabytes
_REST_MS = 10  # a shorter wait for input is a pause in the middle of some work
_USB_STALL_SECONDS = 0.5
_ESPRESSIF_USB = "303a:"


class Chip:
    """A Processor runs it, on its own thread. Others hold `lock` to touch it, and notify that."""

    flash: Flash  # mounted anew at each reset

    def __init__(
        self, board: Board, interpreter: Interpreter, serial: int, transmit: Callable[[bytes], None]
    ) -> None:
        self.board, self.interpreter = board, interpreter
        self.unique_id = b"SIM" + serial.to_bytes(3)
        self.has_psram = "SPIRAM" in board.build
        if self.has_psram:
            self.interpreter = replace(interpreter, heap_kb=interpreter.heap_kb + _PSRAM_KB)
        self.air = Air()
        self.watchdog_at = math.inf
        self.lock = threading.Condition()
        self.circuit = Circuit(board)
        self.clock = Clock(1.0)
        self.user_input = UserInput()
        self.uart = Uart(any(usb.lower().startswith(_ESPRESSIF_USB) for usb in board.usb[:1]))
        self.boots = 0
        self.rests = 0  # waits for input in which none came, or was on its way
        self.usb_stalls = False  # TinyUSB, once unplugged with its port open
        self.faults: list[str] = []
        self.largest_buffer = 0
        self.powered = True
        self.in_repl = False
        self._transmit = transmit
        self.process: Process | None = None
        self.booted_at = 0.0
        self.raw_after_soft_reset: bool | None = None
        self.heap_report_follows = False
        self.stopped = self.closed = False

    @property
    def now(self) -> float:
        return self.clock.now

    @property
    def uptime(self) -> float:
        return self.clock.now - self.booted_at

    def restart(self, powered: bool = True, for_good: bool = False) -> None:
        """Stop the processor wherever it is."""
        with self.lock:
            self.stopped, self.powered, self.closed = True, powered, self.closed or for_good
            if self.process:
                self.process.kill()
            self.lock.notify_all()

    def soft_reset(self, raw: bool) -> None:
        self.send(b"MPY: soft reboot\r\n")
        self.air.reset(hard=False)
        self.raw_after_soft_reset = raw

    def spend(self, seconds: float) -> None:
        self.pass_time(self.now + seconds, lambda: False)

    def sleep(self, seconds: float) -> None:
        # One as long as this is no part of painting, so the panel is at rest.
        self.pass_time(self.now + seconds, lambda: self.uart.interrupted, idle=seconds >= 0.1)

    def wait_for_input(self, milliseconds: int) -> bytes:
        """A negative time waits for ever."""
        uart = self.uart
        until = math.inf if milliseconds < 0 else self.now + milliseconds / 1000
        uart.advance(self.now)
        if milliseconds and uart.ring:  # or a line that is never quiet would hold a finger down
            self.user_input.step(self.now, is_idle=True)
        self.pass_time(until, lambda: uart.ring or uart.interrupted, idle=milliseconds != 0)
        self.rests += milliseconds >= _REST_MS and not uart.ring and uart.next_arrival == math.inf
        return b"" if uart.interrupted else uart.take()

    def send(self, data: bytes) -> None:
        self.spend(len(data) * BYTE_SECONDS + self.usb_stalls * _USB_STALL_SECONDS)
        if not self.stopped:
            self.uart.sent += len(data)
            self._transmit(data)

    def expect_heap_report(self) -> None:
        self.heap_report_follows = True

    def saw_buffer(self, size: int) -> None:
        if size > max(self.largest_buffer, LARGEST_BUFFER):
            self.faults.append(f"A buffer of {size} bytes may find no room in a board's heap.")
        self.largest_buffer = max(self.largest_buffer, size)

    def pass_time(self, until: float, enough: Callable[[], object], idle: bool = False) -> None:
        clock, uart = self.clock, self.uart
        while not self.stopped:
            uart.advance(clock.now)
            if clock.now >= self.watchdog_at:
                self.restart()
                return
            if clock.now >= until or enough():
                return
            self.user_input.step(clock.now, idle)
            goal = min(until, clock.now + _LONGEST_STRIDE, uart.next_arrival)
            goal = min(goal, self.user_input.next_change)
            early = clock.real_seconds_until(goal)
            if early > 0.002 and self.lock.wait(early):
                goal = min(goal, uart.next_arrival, clock.due())
            clock.now = max(clock.now, goal)
