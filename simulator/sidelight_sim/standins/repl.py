"""MicroPython's friendly and raw REPLs, with raw paste, as mpremote expects them."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CTRL_A, _CTRL_B, _CTRL_C, _CTRL_D, _CTRL_E = 1, 2, 3, 4, 5
_PASTE_WINDOW = 128


class Repl:
    def __init__(self, core: "Any", names: "dict[str, Any]") -> None:
        self._board, self._stdin, self._report = core.board, core.stdin, core.print_exception
        self._names = names
        self._byte = bytearray(1)

    def run(self) -> None:
        self._board.set_interrupt(-1)  # at a prompt, byte 03 is input like any other
        raw = self._board.enter_repl()
        while True:
            (self._raw if raw else self._friendly)()
            raw = not raw

    def _say(self, text: str) -> None:
        self._board.write(text.encode())

    def _next_byte(self) -> int:
        self._stdin.readinto(self._byte)
        return self._byte[0]

    def _friendly(self) -> None:
        self._say("MicroPython v1.29.0; simulated\n>>> ")
        block, line = "", b""
        while True:
            byte = self._next_byte()
            if byte == _CTRL_A:
                self._say("\n")
                return
            if byte == _CTRL_D and not line:
                self._soft_reset(raw=False)
            elif byte in (_CTRL_B, _CTRL_C):
                block, line = "", b""
                self._say("\n>>> ")
            elif byte in (8, 127) and line:
                line = line[:-1]
                self._say("\b \b")
            elif byte == 13:
                self._say("\n")
                block += line.decode() + "\n"
                if not line or not (line.endswith(b":") or block.count("\n") > 1):
                    if error := self._execute(block, show=True):
                        self._report(error)
                    block = ""
                line = b""
                self._say("... " if block else ">>> ")
            elif 32 <= byte < 127:
                line += bytes([byte])
                self._say(chr(byte))

    def _raw(self) -> None:
        self._say("raw REPL; CTRL-B to exit\n>")
        source = bytearray()
        while True:
            byte = self._next_byte()
            if byte == _CTRL_B:
                self._say("\n")
                return
            if byte == _CTRL_A and source == bytes([_CTRL_E]) + b"A":
                self._run_raw(self._paste())
            elif byte == _CTRL_A:
                self._say("raw REPL; CTRL-B to exit\n>")
            elif byte == _CTRL_D:
                self._say("OK")
                if not source:
                    self._soft_reset(raw=True)
                self._run_raw(source)
            elif byte != _CTRL_C:
                source.append(byte)
                continue
            source = bytearray()

    def _paste(self) -> bytearray:
        self._board.write(b"R\x01" + bytes([_PASTE_WINDOW, 0, 1]))
        source = bytearray()
        while True:
            byte = self._next_byte()
            if byte in (_CTRL_C, _CTRL_D):
                self._say("\x04")
                return source if byte == _CTRL_D else bytearray(b"raise KeyboardInterrupt")
            source.append(byte)
            if len(source) % _PASTE_WINDOW == 0:
                self._say("\x01")

    def _run_raw(self, source: bytearray) -> None:
        error = self._execute(bytes(source), show=False)
        self._say("\x04")
        if error:
            self._report(error)
        self._say("\x04>")

    def _execute(self, source: "str | bytes", show: bool) -> "BaseException | None":
        try:
            self._board.set_interrupt(_CTRL_C)
            try:
                code = self._compile(source, show)
                value = eval(code, self._names)
                if value is not None:
                    self._say(repr(value) + "\n")
            finally:
                self._board.set_interrupt(-1)
        except SystemExit:
            pass
        except BaseException as error:
            return error
        return None

    def _compile(self, source: "str | bytes", show: bool) -> "Any":
        if show:
            try:
                return compile(source, "<stdin>", "eval")
            except SyntaxError:
                pass
        return compile(source, "<stdin>", "exec")

    def _soft_reset(self, raw: bool) -> None:
        self._say("\n")
        self._board.soft_reset(raw)
