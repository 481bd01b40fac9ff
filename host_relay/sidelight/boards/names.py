"""Lets a program's modules share a hundred or so short names in place of their own.

MicroPython keeps every name that it has ever loaded, parameters included, in tables that double as
they fill. So names that never meet in one module become one name, in the table at the start of each
.mpy file. The code is untouched, and a traceback still has its true files and lines.
"""

import ast
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import NamedTuple

from sidelight.boards.constants import parsed
from sidelight.boards.tracebacks import NameTable

BUILT_IN_NAMES = Path(__file__).with_name("built_in_names.txt")
_ENTRY_POINT = "main"  # called from outside the program
_MPY_HEADER = 4  # bytes, in version 6 of the format


class _Uses(NamedTuple):
    defined: set[str]
    spelled: set[str]  # names that something may find by their spelling
    classes: set[str]
    bases: set[str]


class _Mpy(NamedTuple):
    head: bytes
    names: list[tuple[str, bytes]]  # each with its entry in the table
    code: bytes


def with_short_names(
    sources: Mapping[str, bytes], compiled: Mapping[str, bytes]
) -> tuple[dict[str, bytes], NameTable]:
    """Both hold all the modules of a program, by their dotted names."""
    uses = {module: _uses(source) for module, source in sources.items()}
    kept = {_ENTRY_POINT, *BUILT_IN_NAMES.read_text().split()}
    kept.update(*(used.spelled for used in uses.values()), *(name.split(".") for name in uses))
    ours = {name for used in uses.values() for name in used.defined if name[:2] != "__"} - kept
    files = {module: _split(bytecode) for module, bytecode in compiled.items()}
    related = _related_by_inheritance(uses)
    scopes: dict[str, set[str]] = defaultdict(set)
    for module, file in files.items():
        for name in ours.intersection(name for name, _ in file.names):
            scopes[name].add("" if module in related else module)
    short = _short_names(scopes)
    entries = {name: bytes([2 * len(new)]) + new.encode() + b"\0" for name, new in short.items()}
    shortened = {
        module: head + b"".join(entries.get(name, entry) for name, entry in names) + code
        for module, (head, names, code) in files.items()
    }
    table = NameTable()
    for module, file in files.items():
        in_file = table.by_file.setdefault(module.rpartition(".")[2], {})
        for name in (name for name, _ in file.names if name in short):
            in_file.setdefault(short[name], []).append(name)
            if name in uses[module].classes:
                table.classes.setdefault(short[name], []).append(name)
    return shortened, table


def _short_names(scopes: Mapping[str, set[str]]) -> dict[str, str]:
    """The first short name that is free in each of a name's scopes."""
    taken: dict[str, set[int]] = defaultdict(set)
    short = {}
    for name in sorted(scopes, key=lambda name: (-len(scopes[name]), name)):
        number = next(n for n in count() if all(n not in taken[scope] for scope in scopes[name]))
        for scope in scopes[name]:
            taken[scope].add(number)
        short[name] = f"${number}"  # which no source can spell
    return short


def _related_by_inheritance(uses: Mapping[str, _Uses]) -> set[str]:
    """Modules whose attributes can meet in one object, and which so count as one scope."""
    classes = {name for used in uses.values() for name in used.classes}
    inherited = {module: (used.bases - used.classes) & classes for module, used in uses.items()}
    bases = set().union(*inherited.values())
    return {module for module, used in uses.items() if inherited[module] or used.classes & bases}


@cache
def _uses(source: bytes) -> _Uses:
    uses = _Uses(set(), set(), set(), set())
    for node in ast.walk(parsed(source)):
        if isinstance(node, ast.Module | ast.ClassDef):
            uses.defined.update(_assigned(node.body))
        match node:
            case ast.arg(arg=name) | ast.FunctionDef(name=name):
                uses.defined.add(name)
            case ast.Attribute(value=ast.Name(id="self"), attr=name, ctx=ast.Store()):
                uses.defined.add(name)
            case ast.Attribute(attr=name, ctx=ast.Store()):  # on an object of any module
                uses.spelled.add(name)
            case ast.keyword(arg=str(name)) | ast.Constant(value=str(name)):
                uses.spelled.add(name)
            case ast.ClassDef(name=name):
                uses.classes.add(name)
                uses.bases.update(ast.unparse(base).rpartition(".")[2] for base in node.bases)
                # The crash screen names an exception by its class.
                family = [name, *map(ast.unparse, node.bases)]
                is_error = any(member.endswith(("Error", "Exception")) for member in family)
                (uses.spelled if is_error else uses.defined).add(name)
    return uses


def _assigned(body: list[ast.stmt]) -> set[str]:
    assignments = (line for line in body if isinstance(line, ast.Assign | ast.AnnAssign))
    names = (node for line in assignments for node in ast.walk(line) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _split(bytecode: bytes) -> _Mpy:
    stream = BytesIO(bytecode)
    stream.seek(_MPY_HEADER)
    name_count, _ = _read_number(stream), _read_number(stream)
    head, names = bytecode[: stream.tell()], []
    for _ in range(name_count):
        start, code = stream.tell(), _read_number(stream)
        # An odd code stands for a name that is built in; others give the length of one.
        name = "" if code & 1 else stream.read(code // 2 + 1)[:-1].decode()
        names.append((name, bytecode[start : stream.tell()]))
    return _Mpy(head, names, stream.read())


def _read_number(stream: BytesIO) -> int:
    number = 0
    while True:
        byte = stream.read(1)[0]
        number = number << 7 | byte & 0x7F
        if byte < 0x80:
            return number
