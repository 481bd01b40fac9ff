"""A slot's entry point: what cannot wait for the second or so that the app takes to load."""

import machine

from sidelight_fw import storage
from sidelight_fw.drivers.pins import hold_levels


def main(slot: str) -> None:
    _prepare(slot)
    from sidelight_fw import app

    app.main(slot)


def _prepare(slot: str) -> None:
    board = storage.load(slot + "/board.json")
    hold_levels(board)
    if board["mcu"] != "esp32c3":  # which stops at the usual 160 MHz
        machine.freq(240_000_000)
