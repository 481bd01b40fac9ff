"""Runs the firmware's process, answers its calls and charges the board's clock for its work."""

import math
import traceback
from pathlib import Path

from sidelight_sim.chip import Chip
from sidelight_sim.flash import Flash
from sidelight_sim.interpreter import Message, Process
from sidelight_sim.modules.runtime import Runtime
from sidelight_sim.proxies import INTERRUPT, Proxied
from sidelight_sim.standins import core

_SLOWER = 75  # an ESP32 against a desktop, by pystone
_CALL_SECONDS = 20e-6
_PROXY_SECONDS = 10e-6  # of the host's, that each call spends outside the firmware
_LONGEST_CHARGE = 1.0
# CPython's work is charged at flat rates: for each call, and for painting what it sends.
_WORK_PER_CALL, _WORK_PER_BYTE = 100e-6, 0.3e-6
_BOOT_SECONDS = 0.3
_CONSOLE = ("wait_for_input", "write")
# What the boot ROM prints, after the rubbish of a line that is still settling.
_BOOT_NOISE = (
    b"\x00\xfe\xe0#\x1c\xffets Jul 29 2019 12:21:46\r\n\r\n"
    b"rst:0x1 (POWERON_RESET),boot:0x13 (SPI_FAST_FLASH_BOOT)\r\n"
    b"configsip: 0, SPIWP:0xee\r\nmode:DIO, clock div:2\r\nentry 0x400805b0\r\n\x1b[0m"
)


class Processor:
    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    def run(self, root: Path, rom: Path | None) -> None:
        chip = self._chip
        while not chip.closed:
            try:
                chip.raw_after_soft_reset = False if self._reset() else None
                while chip.raw_after_soft_reset is not None and not chip.stopped:
                    chip.flash = Flash(root, rom, chip.spend)
                    self._run_process(Process(chip.interpreter, rom))
            except Exception:
                chip.faults.append(traceback.format_exc())
                chip.powered = False

    def _reset(self) -> bool:
        """Return whether the processor then starts."""
        chip = self._chip
        with chip.lock:
            chip.stopped = chip.closed
            chip.circuit.reset(chip.now)
            chip.air.reset(hard=True)
            chip.watchdog_at = math.inf
            if not chip.powered:
                chip.pass_time(math.inf, lambda: False, idle=True)
                return False
            chip.send(_BOOT_NOISE)
            chip.spend(_BOOT_SECONDS)
            chip.uart.reset()
            chip.booted_at = chip.now
            chip.boots += not chip.stopped
            return True

    def _run_process(self, process: Process) -> None:
        chip = self._chip
        try:
            with chip.lock:
                chip.process, chip.heap_report_follows, chip.in_repl = process, False, False
                objects = Proxied(Runtime(chip, bool(chip.raw_after_soft_reset)))
                chip.raw_after_soft_reset = None
            while not chip.stopped and (message := process.receive()):
                with chip.lock:
                    self._serve(process, objects, message)
                if chip.raw_after_soft_reset is not None:
                    return
                if chip.heap_report_follows:
                    chip.heap_report_follows = False
                    chip.saw_buffer(process.read_heap_report())
        finally:
            with chip.lock:
                chip.process = None
            last_words = process.end()
        if not chip.stopped:
            chip.faults.append(f"The board's interpreter stopped.\n{last_words}")
            chip.powered = False

    def _serve(self, process: Process, objects: Proxied, message: Message) -> None:
        chip = self._chip
        size = sum(len(data) for data in message.call.arguments if type(data) is bytearray)
        chip.saw_buffer(size)
        if chip.in_repl and chip.uart.interrupt_byte < 0:
            work = 0.0  # a board's prompt is written in C
        elif chip.interpreter.micropython:
            work = min(max(0, message.used - _PROXY_SECONDS) * _SLOWER, _LONGEST_CHARGE)
        else:
            work = _WORK_PER_CALL + size * _WORK_PER_BYTE
        chip.spend(_CALL_SECONDS + work)
        chip.uart.unread = message.unread
        if chip.stopped:
            return
        reply = objects.answer(message.call)
        if not message.awaited:
            if reply.kind == core.ERROR:
                chip.faults.append(f"{message.call.name}() failed: {reply.data.decode()}")
        elif chip.raw_after_soft_reset is None:
            # Not into the stand-ins' own calls: `import` would take it for a missing file.
            if chip.uart.interrupted and (message.call.handle or message.call.name in _CONSOLE):
                reply, chip.uart.interrupted = INTERRUPT, False
                chip.circuit.interrupt()
            process.reply(reply)
