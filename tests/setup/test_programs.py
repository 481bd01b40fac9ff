import os
import subprocess
import sys

from sidelight.programs import find_program, python_command


def program_in(folder):
    folder.mkdir(exist_ok=True)
    path = folder / ("claude.bat" if sys.platform == "win32" else "claude")
    path.write_text("")
    path.chmod(0o755)
    return str(path)


def test_a_program_in_the_current_folder_is_never_found(home, programs, monkeypatch):
    program_in(home)
    program_in(home / "tools")
    monkeypatch.setenv("PATH", os.pathsep.join(["", ".", "tools", str(programs)]))
    assert find_program("claude") is None
    installed = program_in(programs)
    assert find_program("claude") == installed


def test_a_path_is_taken_as_given(home):
    named = program_in(home / "tools")
    assert find_program("tools/claude") == named
    assert find_program("./tools") is None


def test_a_child_python_imports_nothing_from_the_current_folder(home):
    (home / "platform.py").write_text("print('from the project')")
    assert b"project" not in subprocess.check_output(python_command("platform"))
