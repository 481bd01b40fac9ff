"""Windows' ways, played by stand-ins so that every system checks them."""

import errno
import os
import sys
from importlib.metadata import PackageNotFoundError
from pathlib import Path

import pytest
import serial

from sidelight.boards import compiler
from sidelight.files import write_atomically
from sidelight.links.serial_link import open_serial
from sidelight.paths import run_dir
from sidelight.settings.schema import Settings
from sidelight.setup.doctor.clients import check_codex_daemon
from tests.support.commands import sidelight


def test_a_file_that_is_being_read_is_replaced_once_it_is_free(home, monkeypatch):
    refusals, replace = [PermissionError(errno.EACCES, "Access is denied")] * 3, Path.replace

    def when_free(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", when_free)
    write_atomically(home / "folder" / "file", b"new")
    assert [path.read_bytes() for path in (home / "folder").iterdir()] == [b"new"]


def test_hooks_are_told_where_the_stores_python_really_writes(home, monkeypatch):
    moved, resolve = home / "Packages" / "LocalCache" / "run", Path.resolve
    monkeypatch.setattr(sys, "base_prefix", r"C:\Program Files\WindowsApps\Python.3.13")
    # Only files that exist are seen to be redirected.
    monkeypatch.setattr(Path, "resolve", lambda p: moved / p.name if p.is_file() else resolve(p))
    assert run_dir() == moved


class UsbserPort:
    """Its driver passes both lines on to the board only when DTR is written."""

    in_waiting = 0

    def __init__(self):
        self.rts, self.seen = True, []

    dtr = property(fset=lambda self, level: self.seen.append((level, self.rts)))

    def open(self): ...
    def close(self): ...
    def read(self, size): ...


async def test_opening_a_port_leaves_neither_boot_nor_reset_held(monkeypatch):
    port = UsbserPort()
    monkeypatch.setattr(serial, "serial_for_url", lambda *_, **__: port)
    monkeypatch.setattr(sys, "platform", "win32")
    async with open_serial("COM3"):
        assert port.seen[-1] == (True, True)
    assert (False, True) not in port.seen[1:]  # the first is set before the port opens


def test_without_mpy_cross_flash_says_what_to_do_before_it_looks_for_a_port(home, monkeypatch):
    def missing(name):
        raise PackageNotFoundError(name)

    monkeypatch.setattr(compiler, "version", missing)
    compiler.compiler_version.cache_clear()
    arguments = ("--port", str(home / "none"), "--image", os.devnull)
    assert "x64 build" in sidelight("flash", *arguments, code=1).stderr


@pytest.mark.parametrize("daemon", [False, True])
def test_doctor_explains_the_windows_that_codexs_daemon_opens(home, monkeypatch, daemon):
    sidelight("hooks", "install", "--yes", "--client", "codex")
    if daemon:
        (home / ".codex" / "app-server-control").mkdir()
    monkeypatch.setattr(sys, "platform", "win32")
    assert ["--no-daemon" in note.fix for note in check_codex_daemon(Settings())] == [True] * daemon
