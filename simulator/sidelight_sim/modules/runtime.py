"""What the stand-ins themselves ask of the simulator: `core.board` is its proxy."""

from sidelight_sim.chip import Chip
from sidelight_sim.modules import behind_stand_ins, built_in_modules
from sidelight_sim.modules.files import status_of
from sidelight_sim.modules.memory import Esp32
from sidelight_sim.modules.system import Output


class Runtime:
    def __init__(self, chip: Chip, raw_repl: bool) -> None:
        self._chip = chip
        self._raw_repl = raw_repl
        self._modules = built_in_modules(chip)
        self.write = Output(chip).write
        self.wait_for_input = chip.wait_for_input
        self.set_interrupt = chip.uart.set_interrupt
        self.saw_buffer = chip.saw_buffer
        self.soft_reset = chip.soft_reset

    def module_names(self) -> str:
        return " ".join(self._modules)

    def module(self, name: str) -> object:
        return self._modules.get(name) or behind_stand_ins(self._chip)[name]

    def start_files(self) -> str:
        """mpremote's soft reset, from the raw REPL, skips main.py."""
        names = ("boot.py",) if self._raw_repl else ("boot.py", "main.py")
        return " ".join(name for name in names if self._chip.flash.locate(name).is_file())

    def enter_repl(self) -> bool:
        """Return whether it is the raw one."""
        self._chip.in_repl = True
        return self._raw_repl

    def heap_bytes(self) -> int:
        return self._chip.interpreter.heap_kb * 1024

    def idf_largest(self) -> int:
        """What a board's `gc.mem_free` counts on top of its heap."""
        return max(largest for _, _, largest, _ in Esp32(self._chip).idf_heap_info(0))

    def heap_report(self) -> None:
        self._chip.expect_heap_report()

    def stat(self, path: str) -> tuple[int, ...]:
        return status_of(self._chip.flash.locate_for_import(path))

    def locate(self, path: str) -> bytes:
        return bytes(self._chip.flash.locate_for_import(path))

    def traceback(self, text: bytearray) -> None:
        """What a user types or interrupts is no fault of the firmware's."""
        if not self._chip.in_repl and b"\nKeyboardInterrupt:" not in text:
            self._chip.faults.append(text.decode(errors="replace"))
        self.write(text)
