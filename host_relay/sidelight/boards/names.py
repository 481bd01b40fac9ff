"""Lets a program's modules share a few short names for all that is private to each.

MicroPython keeps every name that it has ever loaded, parameters included, in tables that double as
they fill. A module's private names and parameters are therefore replaced in its compiled file.
Public names stay, and a traceback still has its true files and lines.
"""

import ast
import builtins
from collections.abc import Mapping
from functools import cache
from io import BytesIO
from symtable import symtable
from typing import NamedTuple

from sidelight.boards.constants import parsed

_MPY_HEADER = 4  # bytes, in version 6 of the format


class _Uses(NamedTuple):
    own: set[str]  # private names, and parameters that it uses for nothing else
    spelled: set[str]  # keywords, strings and imports, which may meet a name in any module
    classes: set[str]
    foreign_bases: set[str]


def names_to_shorten(sources: Mapping[str, bytes]) -> dict[str, set[str]]:
    """For each module of a program, the names that no other can be relying on."""
    uses = {module: _uses(source) for module, source in sources.items()}
    spelled = {name for each in uses.values() for name in each.spelled}
    bases = {name for each in uses.values() for name in each.foreign_bases}
    shortened = {}
    for module, each in uses.items():
        names = each.own - spelled
        if each.foreign_bases or each.classes & bases:  # its private names are a family's
            names = {name for name in names if not _is_private(name)}
        shortened[module] = names
    return shortened


def with_short_names(bytecode: bytes, names: set[str]) -> bytes:
    """Rewrite the table of names at the start of a .mpy file."""
    given, made = BytesIO(bytecode), bytearray()
    given.seek(_MPY_HEADER)
    count, _ = _read_number(given), _read_number(given)
    made += bytecode[: given.tell()]
    taken = 0
    for _ in range(count):
        start, code = given.tell(), _read_number(given)
        # An odd code stands for a name that is built in; others give the length of one.
        if not code & 1 and given.read(code // 2 + 1)[:-1].decode() in names:
            short = f"_{taken}".encode()
            made += bytes([2 * len(short)]) + short + b"\0"
            taken += 1
        else:
            made += bytecode[start : given.tell()]
    return bytes(made) + given.read()


def _read_number(stream: BytesIO) -> int:
    number = 0
    while True:
        byte = stream.read(1)[0]
        number = number << 7 | byte & 0x7F
        if byte < 0x80:
            return number


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.startswith("__")


@cache
def _uses(source: bytes) -> _Uses:
    uses = _Uses(set(), set(), set(), set())
    parameters, others, bases = set(), _globals(source), set()
    for node in ast.walk(parsed(source)):
        match node:
            case ast.arg(arg=name):
                parameters.add(name)
            case ast.Attribute(value=ast.Name(id="self"), attr=name) | ast.FunctionDef(name=name):
                others.add(name)
            case ast.Attribute(attr=name):
                (uses.spelled if _is_private(name) else others).add(name)
            case ast.keyword(arg=str(name)) | ast.Constant(value=str(name)) | ast.alias(name=name):
                uses.spelled.add(name)
            case ast.ImportFrom(module=str(name)):
                others.add(name)
            case ast.ClassDef():
                uses.classes.add(node.name)
                bases.update(ast.unparse(base).rpartition(".")[2] for base in node.bases)
    uses.own.update(parameters - others, filter(_is_private, others))
    uses.foreign_bases.update(bases - uses.classes - vars(builtins).keys())
    return uses


def _globals(source: bytes) -> set[str]:
    """The names that are looked up by their spelling: those of the module and of its classes."""
    names, tables = set(), [symtable(source.decode(), "<module>", "exec")]
    for table in tables:
        tables += table.get_children()
        is_function = table.get_type() == "function"
        names |= {
            each.get_name() for each in table.get_symbols() if each.is_global() or not is_function
        }
    return names
