import asyncio
import logging

import pytest

from benchmarks.rigs.bare_board import installed, running
from sidelight.frontends.board.connection import serve_connections


class Console:
    """A link to a running board, which keeps all that the board prints."""

    name, simulated = "usb", True

    def __init__(self, process):
        self._process, self.printed = process, b""

    async def read(self):
        data = await asyncio.to_thread(self._process.stdout.read, 4096)
        if not data:
            raise OSError("The board stopped.")
        self.printed += data
        return data

    async def write(self, data):
        self._process.stdin.write(data)


@pytest.mark.slow
async def test_the_relay_logs_a_crash_of_the_compiled_firmware_with_its_true_names(caplog):
    async def send_a_deck_without_rows(connection):
        await connection.send("view", {"shape": "deck", "at": 1})
        await asyncio.Event().wait()

    caplog.set_level(logging.INFO)
    with installed() as folder, running(folder, "soak") as process:
        console = Console(process)
        with pytest.raises(OSError, match="The board stopped"):
            await serve_connections(console, send_a_deck_without_rows)
    assert b", in $" in console.printed
    assert "KeyError: rows" in caplog.text and "$" not in caplog.text
    assert "in _paint" in caplog.text and "in lay_out" in caplog.text
