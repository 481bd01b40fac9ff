"""The simulator's side of `standins.core`: the objects behind the proxies, and calls to them."""

import ast
import errno
import inspect
import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from sidelight_sim.standins import core

# Hosts number their errors differently; a board uses Linux's numbers.
_ERRNO = {errno.ENOTEMPTY: 39, errno.ETIMEDOUT: 116}


class Call(NamedTuple):
    handle: int
    name: str  # "" to make an instance, "." to read an attribute
    arguments: list[Any]
    options: dict[str, Any]


class Reply(NamedTuple):
    kind: int
    number: int = 0
    data: bytes = b""


INTERRUPT = Reply(core.ERROR, core.ERRORS.index(KeyboardInterrupt), b'""')


def read_call(text: bytes, read: Callable[[int], bytes]) -> Call:
    """`read` gives the buffers that follow the text."""
    handle, name, arguments, options = _parsed(text)
    return Call(
        handle,
        name,
        [
            bytearray(read(-1 - min(value))) if isinstance(value, set) and min(value) < 0 else value
            for value in arguments
        ],
        options,
    )


@lru_cache(512)
def _parsed(text: bytes) -> Any:
    return ast.literal_eval(text.decode())


class Proxied:
    def __init__(self, first: object) -> None:
        self._objects: list[Any] = [first]

    def answer(self, call: Call) -> Reply:
        arguments = [self._resolved(value) for value in call.arguments]
        options = {name: self._resolved(value) for name, value in call.options.items()}
        before = {
            at: bytes(value) for at, value in enumerate(arguments) if type(value) is bytearray
        }
        target = self._objects[call.handle]
        try:
            if not call.name:
                return Reply(core.NUMBER, self._kept(target(*arguments, **options)))
            if call.name == ".":
                return self._reply(getattr(target, arguments[0]))
            result = getattr(target, call.name)(*arguments, **options)
        except core.ERRORS as error:  # any other is a fault of the simulator's
            return _refusal(error)
        for at, content in before.items():
            if arguments[at] != content:
                return Reply(core.FILL, at, bytes(arguments[at]))
        return self._reply(result)

    def _resolved(self, argument: object) -> Any:
        return self._objects[min(argument)] if isinstance(argument, set) else argument

    def _kept(self, thing: object) -> int:
        self._objects.append(thing)
        return len(self._objects) - 1

    def _reply(self, value: object) -> Reply:
        if value is None:
            return Reply(core.NOTHING)
        if type(value) is int and abs(value) < 2**31:
            return Reply(core.NUMBER, value)
        if isinstance(value, bytes):
            return Reply(core.BYTES, 0, value)
        if isinstance(value, int | float | str | tuple | list | dict):
            return Reply(core.TUPLE if isinstance(value, tuple) else core.VALUE, 0, _json(value))
        public = {name: getattr(value, name) for name in dir(value) if not name.startswith("_")}
        methods = [name for name, member in public.items() if inspect.isroutine(member)]
        parts: dict[str, object] = {"_handle": self._kept(value)}
        if methods:
            parts["_methods"] = f" {' '.join(methods)} "
        if isinstance(value, type):
            parts |= {name: member for name, member in public.items() if name.isupper()}
            parts["_class"] = value.__name__
        if quiet := getattr(value, "_QUIET", None):
            parts["_quiet"] = f" {' '.join(quiet)} "
        return Reply(core.PROXY, 0, _json(parts))


def _refusal(error: BaseException) -> Reply:
    kind = next(index for index, kind in enumerate(core.ERRORS) if isinstance(error, kind))
    if isinstance(error, OSError) and error.errno:
        return Reply(core.ERROR, kind, _json(_ERRNO.get(error.errno, error.errno)))
    return Reply(core.ERROR, kind, _json(str(error)))


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
