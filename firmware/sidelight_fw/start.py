"""A slot's entry point: what cannot wait for the second or so that the app takes to load."""

import gc

import machine

from sidelight_fw import storage
from sidelight_fw.buffers import keep_buffers
from sidelight_fw.drivers.pins import hold_levels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LOADING_GARBAGE_BYTES = 2048


def main(slot: str) -> None:
    run = load_app(slot)
    run(slot)


def load_app(slot: str) -> "Any":
    _prepare(slot)
    # Collecting often while the code loads packs it tightly, and leaves one large gap above it.
    gc.threshold(_LOADING_GARBAGE_BYTES)
    from sidelight_fw.links import open_radio

    open_radio()  # it needs memory that the heap would take as it grows
    from sidelight_fw.app import GARBAGE_BYTES, main

    gc.threshold(GARBAGE_BYTES)
    return main


def _prepare(slot: str) -> None:
    board = storage.load(slot + "/board.json")
    hold_levels(board)
    keep_buffers(board["kind"])
    if board["mcu"] != "esp32c3":  # which stops at the usual 160 MHz
        machine.freq(240_000_000)
