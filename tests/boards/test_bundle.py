import json

import msgspec
import pytest

from sidelight.boards.bundle import board_json, firmware_identity, slot_files
from sidelight.boards.catalogue import find_board


def drivers_of(board_id):
    names = slot_files(find_board(board_id), compiled=False)
    return {name.split("/")[-1][:-3] for name in names if "/drivers/" in name}


def test_a_board_gets_only_its_own_drivers():
    common = {"__init__", "pins", "buttons"}
    assert drivers_of("cyd") == common | {"ili9341", "lcd", "commands", "xpt2046", "touch"}
    assert drivers_of("trmnl") == common | {"uc8179", "paper", "turner", "commands", "battery"}
    assert drivers_of("tc001") == common | {"ws2812"}


@pytest.mark.slow
def test_compiled_files_are_the_same_modules_under_the_same_identity():
    board = find_board("cyd")
    source, compiled = slot_files(board, compiled=False), slot_files(board, compiled=True)
    assert {name.replace(".mpy", ".py") for name in compiled} == set(source)
    assert compiled["sidelight_fw/app.mpy"].startswith(b"M\x06")
    assert json.loads(compiled["firmware.json"]) == firmware_identity(board)


def test_the_build_changes_with_the_wiring_but_not_with_the_notes():
    board = find_board("cyd")
    assert firmware_identity(msgspec.structs.replace(board, notes="x")) == firmware_identity(board)
    assert firmware_identity(msgspec.structs.replace(board, buzzer=27)) != firmware_identity(board)


def test_a_small_glass_knows_the_memory_on_each_side_of_it():
    assert board_json(find_board("t-display"))["display"]["margins"] == [52, 40, 53, 40]
