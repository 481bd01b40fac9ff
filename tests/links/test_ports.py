"""Knowing a display's port again, waiting for its hello, and logging its console."""

import asyncio
import logging
from contextlib import asynccontextmanager

import pytest

from sidelight.boards.tracebacks import NameTable, save_names
from sidelight.frontends.board import ports
from sidelight.frontends.board.connection import Connection, Firmware, Hello
from sidelight.settings.schema import DisplaySettings
from sidelight_fw import wire
from tests.requests.bench import open_bench
from tests.support.flashing import usb_port


@pytest.mark.parametrize(
    ("usb_id", "serial", "known"),
    [
        ("303a:4001", "dcda0c2f5e48a1b2", True),
        ("303a:4001", "dcda0c2f5e490000", False),
        ("10c4:ea60", "dcda0c2f5e48a1b2", False),
    ],
)
def test_only_an_s3s_serial_number_may_end_otherwise(usb_id, serial, known):
    display = DisplaySettings(usb_id=usb_id, usb_serial="dcda0c2f5e480000")
    assert ports.is_remembered(usb_port("p", usb_id=usb_id, serial=serial), display) == known


def test_a_board_that_takes_half_a_minute_to_boot_is_not_reset_or_given_up(monkeypatch):
    opened, talked = [], []

    class SlowBoard:
        async def read(self):
            await asyncio.sleep(30)
            return wire.hello_line({"protocol": wire.PROTOCOL, "call": 1, "id": "b1"})

    @asynccontextmanager
    async def open_serial(port):
        opened.append(port)
        yield SlowBoard()

    async def talk(connection, port):
        talked.append(port)
        await asyncio.Future()

    monkeypatch.setattr(ports, "open_serial", open_serial)
    with open_bench() as bench:
        bench.start(ports.Ports(["p"], tuple, talk).run())
        bench.wait(35)
    assert opened == talked == ["p"]


def test_a_traceback_is_logged_with_its_true_names(caplog):
    save_names("abc", NameTable(by_file={"app.py": {"$3": ["paint"]}}))
    connection = Connection(None, Hello(1, 1, "b1", firmware=Firmware(build="abc")))
    with caplog.at_level(logging.INFO):
        connection.log_console(b"NameError: name '$3' isn't defined\r")
    assert "name 'paint'" in caplog.text
