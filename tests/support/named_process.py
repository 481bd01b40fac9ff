"""A real process that stands in for a client: it has the client's name and holds a file open."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="names a process by a symlink")

# Each line of input closes the file, or is a command to start.
_SCRIPT = """
import subprocess, sys
file, children = open(sys.argv[1], "rb"), []
print(flush=True)
for line in sys.stdin:
    file.close() if line == "close\\n" else children.append(subprocess.Popen(line.split()))
    print(flush=True)
for child in children:
    child.kill()
"""


@contextmanager
def running_as(name, held, directory, *arguments):
    program = directory / name
    if not program.exists():
        program.symlink_to(Path(sys.executable).resolve())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [program, "-S", "-c", _SCRIPT, held, *arguments], text=True, **pipes
    ) as process:
        process.stdout.readline()
        yield process


def tell(process, line):
    print(line, file=process.stdin, flush=True)
    process.stdout.readline()
