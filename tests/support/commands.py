"""Running our commands in this process, and standing in for the programs that they call."""

import sys

import pytest
from click.testing import CliRunner

from sidelight.cli import main

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs sh and POSIX files")


def sidelight(*arguments, input=None, code=0):
    result = CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def stand_in(folder, name, source):
    """A program on the tests' PATH, written in Python."""
    path = folder / name
    path.unlink(missing_ok=True)
    path.write_text(f"#!{sys.executable}\nimport sys\n{source}\n")
    path.chmod(0o755)
