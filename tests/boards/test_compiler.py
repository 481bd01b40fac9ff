"""Compiled code must do what its source says, on a board as well as here."""

import ast
import subprocess
from pathlib import Path
from textwrap import dedent

import pytest

import sidelight_fw
import sidelight_layouts
from scripts import bake_built_in_names
from sidelight.boards.bundle import slot_files
from sidelight.boards.catalogue import find_board, shipped_boards
from sidelight.boards.compiler import compile_program
from sidelight.boards.names import BUILT_IN_NAMES
from sidelight.boards.tracebacks import NameRestorer
from sidelight.errors import UserError

BUILT_IN = set(BUILT_IN_NAMES.read_text().split())
PROGRAMS = {
    "constants": {
        "sizes": "SMALL, LARGE = range(2, 4)\nHUGE = LARGE * -10\nWORD = 'w'\nLATE = len(WORD)",
        "app": """
            import sizes
            from sizes import HUGE as VAST, LATE, LARGE, SMALL, WORD
            COUNT = 1
            def main():
                global COUNT
                COUNT += 1
                print("é", VAST**2, sizes.SMALL, f"{LARGE}", SMALL, WORD, LATE, COUNT)
            """,
    },
    "shadowed constant": {
        "app": "LIMIT = 3\ndef twice(LIMIT): return 2 * LIMIT\ndef main(): print(twice(5), LIMIT)"
    },
    "optional constant": {
        "cfg": "LIMIT = 5",
        "app": """
            try:
                from cfg import LIMIT
            except ImportError:
                LIMIT = 1
            def main(): print(LIMIT)
            """,
    },
    "renamed constant that must stay": {
        "cfg": "LIMIT = 5",
        "middle": "from cfg import LIMIT as MOST",
        "app": "from middle import MOST as TOP\ndef main(): print(f'{TOP}')",
    },
    "constant that becomes a function": {
        "app": "TOP = 1\ndef TOP(): return 2\ndef main(): print(TOP())",
    },
    "exception of any name": {
        "app": "class Jam(Exception): pass\ndef main(): print(type(Jam()).__name__)",
    },
    "inheritance": {
        "base": """
            class Base:
                def __init__(self): self._first, self._second = 1, 2
                def told(self): return self._first, self._second, self._hook()
            """,
        "app": """
            from base import Base
            class Child(Base):
                def __init__(self):
                    super().__init__()
                    self._a, self._b, self._c, self._d = 3, 4, 5, 6
                def _hook(self): return self._a, self._b, self._c, self._d
            def main(): print(Child().told())
            """,
    },
    "names that are spelled": {
        "box": """
            class Box:
                def __init__(self, wanted=0, other=0): self.held, self.found = wanted, other
                def seek(self): return self.held, self.found
                def append(self): return "ours"
            """,
        "tags": "def tagged(box):\n    box.tag, box.label, box.note = 7, 8, 9\n    return box",
        "app": """
            from io import BytesIO
            from box import Box
            from tags import tagged
            def main():
                box = tagged(Box(other=2, wanted=1))
                print(box.seek(), getattr(box, "found"), box.tag, BytesIO(b"ab").seek(1))
            """,
    },
}


def run(micropython, folder, files, script="import app; app.main()"):
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    done = subprocess.run([micropython, "-c", script], cwd=folder, capture_output=True, timeout=60)
    return (done.stdout + done.stderr).decode()


def sources(modules):
    return {f"{name}.py": dedent(text).encode() for name, text in modules.items()}


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_prints_what_its_source_prints(name, micropython, tmp_path):
    files = sources(PROGRAMS[name])
    expected = run(micropython, tmp_path / "source", files)
    assert expected and "Traceback" not in expected
    assert run(micropython, tmp_path / "compiled", compile_program(files)) == expected


def test_a_traceback_keeps_its_module_line_and_error(micropython, tmp_path):
    app = """\
        from sizes import (
            LARGE,
        )
        class JamError(Exception): pass
        def main():
            raise JamError(LARGE)
        """
    files = compile_program(sources({"sizes": "LARGE = 3", "app": app}))
    assert 'File "app", line 6, in main\nJamError: 3' in run(micropython, tmp_path / "a", files)


@pytest.mark.parametrize(
    ("line", "what"),
    [
        ("from . import sizes", "a relative import"),
        ("from sizes import *", r"import \*"),
        ("main(**json.loads(text))", r"\*\* in a call"),
        ("getattr(box, json.loads(text))", r"getattr\(\) with a computed name"),
        ("globals()[text]", r"globals\(\)"),
        ("json.dumps(box.__dict__)", "__dict__"),
    ],
)
def test_what_the_optimiser_would_change_is_refused_unless_it_is_left_out(line, what):
    files = {"app.py": f"import json\n{line}".encode()}
    with pytest.raises(UserError, match=f"cannot handle {what}, in app line 2"):
        compile_program(files)
    assert set(compile_program(files, optimise=False)) == {"app.mpy"}


def test_short_names_are_turned_back_in_a_traceback(micropython, tmp_path):
    modules = {
        "box": "class Crate:\n    def shake(self): return self.contents\n"
        "    def fill(self): self.contents = 1",
        "app": "from box import Crate\ndef ship(): Crate().shake()\ndef main(): ship()",
    }
    printed = run(micropython, tmp_path / "a", compile_program(sources(modules), build="abc"))
    assert "$" in printed
    restored = NameRestorer("abc").restore(printed)
    assert 'line 2, in ship\n  File "box", line 2, in shake\n' in restored
    assert "'Crate' object has no attribute 'contents'" in restored
    assert NameRestorer("../another").restore(printed) == printed


def test_constants_names_and_other_panels_are_left_out(micropython, tmp_path):
    app = """
        LONG_CONSTANT = 5
        class Glass: round = True
        def long_function(long_parameter, panel):
            if panel.round:
                return [1, 2, 3] + [4, 5, 6] + [7, 8, 9]
            return long_parameter + LONG_CONSTANT
        def main(): print(long_function(1, Glass))
        """
    square = compile_program(sources({"app": app}), {"round": False})
    assert b"long" not in square["app.mpy"].lower()
    assert len(square["app.mpy"]) < len(compile_program(sources({"app": app}))["app.mpy"])
    assert run(micropython, tmp_path / "a", square) == "6\n"


def test_what_micropython_cannot_compile_is_named():
    with pytest.raises(UserError, match=r"cannot compile app:(.|\n)*line 2"):
        compile_program({"app.py": b"\nspread = [*'ab']"})


@pytest.mark.slow
@pytest.mark.parametrize("board_id", shipped_boards())
def test_every_file_passes_the_checks_of_a_32_bit_loader(board_id):
    """Version 6, no machine code, and small integers of at most 31 bits."""
    files = slot_files(find_board(board_id), compiled=True)
    assert {data[:4] for name, data in files.items() if name.endswith(".mpy")} == {b"M\x06\x00\x1f"}


def test_board_code_imports_only_modules_whose_names_are_listed():
    imported = set()
    for package in (sidelight_fw, sidelight_layouts):
        for path in Path(package.__file__).parent.rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    imported.update(each.name for each in node.names)
                elif isinstance(node, ast.ImportFrom):
                    imported.add(node.module)
    foreign = {name for name in imported if not name.startswith("sidelight_")}
    assert foreign - {"typing", "collections.abc"} <= set(bake_built_in_names.MODULES)


@pytest.mark.slow
def test_the_list_has_every_name_in_the_esp32_stubs():
    if not bake_built_in_names.STUBS.exists():
        pytest.skip(".ci/run installs the stubs")
    assert bake_built_in_names.built_in_names() <= BUILT_IN


def test_the_list_has_every_method_of_micropythons_own_types(micropython, tmp_path):
    script = """
import array, builtins, cryptolib, framebuf, hashlib, io, select
kinds = [open("file"), select.poll(), OSError(1), (_ for _ in ())]
for module in (array, builtins, cryptolib, framebuf, hashlib, io):
    kinds += [getattr(module, name) for name in dir(module)]
print(*[name for kind in kinds for name in dir(kind) if name[0] != "_"])
"""
    names = set(run(micropython, tmp_path / "a", {"file": b""}, script).split())
    assert "readinto" in names and names <= BUILT_IN
