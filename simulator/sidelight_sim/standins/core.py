"""Proxies for the board's built-in modules, which live in the simulator's process.

This file shares the firmware's capped heap, so whatever can be done over there is.
"""

import json
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Unread console bytes, processor microseconds, whether a reply is awaited, length of the call's
# text. The buffers among its arguments follow the text.
CALL = "<HIBH"
REPLY = "<BiI"  # kind, number, length of the data
TRACEBACK = b"\0\0\0\0\0\0\0\0\0"  # in place of a call
TRACEBACK_END = b"\0\n"
NOTHING, NUMBER, BYTES, FILL, VALUE, TUPLE, ERROR, PROXY = range(8)
ERRORS = (OSError, AttributeError, TypeError, ValueError, SystemExit, KeyboardInterrupt)

port: "Any" = None  # the interpreter's pipes, processor time and heap
on_wake: "Any" = None  # delivers the interrupts that came during a wait
_typed = b""
_taken = _unanswered = 0
_worked = True  # since the heap was last looked at


def call(handle: int, name: str, arguments: "Any", options: "Any", wait: bool = True) -> "Any":
    global _unanswered, _worked
    used = port.pause()
    _unanswered += 1
    wait = wait or _unanswered > 64  # only a reply can bring a Ctrl-C
    _worked = _worked or not wait
    buffers = [value for value in arguments if isinstance(value, (bytes, bytearray, memoryview))]
    # As sets, which no call takes: {-1 - length} for a buffer, and {handle} for a proxy.
    plain = [
        {-1 - len(value)} if isinstance(value, (bytes, bytearray, memoryview)) else value
        for value in arguments
    ]
    text = repr((handle, name, plain, options)).encode()
    port.sink.write(struct.pack(CALL, len(_typed) - _taken, used, wait, len(text)) + text)
    for buffer in buffers:
        port.sink.write(buffer)
    try:
        return _read_reply(arguments) if wait else None
    finally:
        port.resume()


def _read_reply(arguments: "Any") -> "Any":
    global _unanswered
    _unanswered = 0
    port.flush()
    head = port.source.read(9)
    if not head:
        raise SystemExit  # the simulator has gone
    kind, number, length = struct.unpack(REPLY, head)
    data = port.source.read(length) if length else b""
    if kind == FILL:
        arguments[number][:] = data
    if kind < VALUE:
        return (None, number, data, None)[kind]
    value = json.loads(data)
    if kind == ERROR:
        raise ERRORS[number](value)
    if kind != PROXY:
        return tuple(value) if kind == TUPLE else value
    if "_class" in value:
        return type(value["_class"], (Proxy,), value)
    proxy = Proxy()
    for name in value:
        setattr(proxy, name, value[name])
    return proxy


class Proxy:
    _handle = 0  # which is the board itself
    _class = _methods = _quiet = ""

    def __init__(self, *arguments: "Any", **options: "Any") -> None:
        if self._class:
            self._handle = call(self._handle, "", arguments, options)

    def __repr__(self) -> str:
        return f"{{{self._handle}}}"

    def __call__(self, *arguments: "Any") -> "Any":
        return self.value(*arguments)

    def __getattr__(self, name: str) -> "Any":
        word = " " + name + " "
        if word in self._methods or not self._handle:
            return lambda *arguments, **options: call(
                self._handle, name, arguments, options, not (arguments and word in self._quiet)
            )
        value = call(self._handle, ".", (name,), {})
        setattr(self, name, value)
        return value


board = Proxy()


class Input:
    """Both `sys.stdin` and `select.poll`, as there is nothing else to poll."""

    def __init__(self) -> None:
        self.buffer = self

    def register(self, stream: object, events: int = 1) -> None:
        if not isinstance(stream, Input):
            raise OSError(22)

    def ipoll(self, milliseconds: int = -1) -> "Any":
        global _typed, _taken, _worked
        if _taken == len(_typed):
            if _worked and milliseconds:
                _worked = False
                port.report_heap()
            _typed, _taken = call(0, "wait_for_input", (milliseconds,), {}), 0
            _worked = _worked or bool(_typed)
            if on_wake:
                on_wake()
        return _READY if _taken < len(_typed) else ()

    poll = ipoll

    def readinto(self, buffer: "Any") -> int:
        global _taken
        for index in range(len(buffer)):
            while _taken == len(_typed):
                self.ipoll()
            buffer[index] = _typed[_taken]
            _taken += 1
        return len(buffer)

    def read(self, count: int) -> bytes:
        buffer = bytearray(count)
        self.readinto(buffer)
        return bytes(buffer)


stdin = Input()
_READY = ((stdin, 1),)


def board_print(*things: object, sep: str = " ", end: str = "\n", file: "Any" = board) -> None:
    file.write((sep.join([str(thing) for thing in things]) + end).encode())


def print_exception(error: BaseException) -> None:
    """As on a board, this needs no heap."""
    port.sink.write(TRACEBACK)
    port.write_traceback(error)
    port.sink.write(TRACEBACK_END)
    port.flush()


def built_in_modules(path: list[str], loaded: "dict[str, Any]") -> "dict[str, Any]":
    """The proxies, with the parts that must be on this side."""
    modules = {name: board.module(name) for name in board.module_names().split()}
    sys, time = modules["sys"], modules["time"]
    sys.path, sys.modules, sys.stdin, sys.print_exception = path, loaded, stdin, print_exception
    time.ticks_add = lambda ticks, delta: (ticks + delta) & 0x3FFFFFFF
    time.ticks_diff = lambda end, start: ((end - start + 0x20000000) & 0x3FFFFFFF) - 0x20000000
    modules["select"].poll = Input
    modules["micropython"].const = lambda value: value
    return modules


def boot(names: "dict[str, Any]") -> None:
    """What comes between a reset and the REPL."""
    for name in board.start_files().split():
        try:
            try:
                board.set_interrupt(3)
                with port.open(name, "r") as file:
                    code = compile(file.read(), name, "exec")
                exec(code, names)
            finally:
                board.set_interrupt(-1)
        except SystemExit:
            pass
        except BaseException as error:
            print_exception(error)
