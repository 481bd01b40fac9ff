"""Lists the names in MicroPython's own modules, which the compiler must leave as they are.

python scripts/bake_built_in_names.py    (after .ci/run has put the ESP32 stubs in .stubs)
"""

import ast
import textwrap
from collections.abc import Iterator
from pathlib import Path

from sidelight.boards.names import BUILT_IN_NAMES

STUBS = Path(__file__).parents[1] / ".stubs"
# Board code may import these and no others.
MODULES = (
    *("array", "binascii", "bluetooth", "builtins", "collections", "cryptolib", "errno", "esp32"),
    *("framebuf", "gc", "hashlib", "io", "json", "machine", "math", "micropython", "neopixel"),
    *("network", "os", "select", "socket", "struct", "sys", "time", "vfs"),
)
_NOT_IN_STUBS = ("NotImplemented", "getvalue", "pend_throw", "sep")


def built_in_names() -> set[str]:
    # These hold the base classes of files and containers.
    stubs = [*STUBS.glob("_mpy_shed/*.pyi"), STUBS / "stdlib" / "typing.pyi"]
    for module in MODULES:
        places = (f"{module}.pyi", f"stdlib/{module}.pyi", f"stdlib/{module}/__init__.pyi")
        stubs.append(next(STUBS / place for place in places if (STUBS / place).exists()))
    names = {name for stub in stubs for name in _defined(ast.parse(stub.read_bytes()))}
    return {name for name in names if not name.startswith("_")} | {*MODULES, *_NOT_IN_STUBS}


def _defined(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


if __name__ == "__main__":
    BUILT_IN_NAMES.write_text(textwrap.fill(" ".join(sorted(built_in_names())), 100) + "\n")
