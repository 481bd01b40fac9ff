"""Finding the board, sharing it with a relay, and knowing it again."""

import os
import platform
from contextlib import ExitStack

import pytest

from sidelight.boards.catalogue import find_board
from sidelight.errors import UserError
from sidelight.frontends.board.ports import is_remembered
from sidelight.settings.store import load_settings, update_settings
from sidelight.setup.flashing.remember import name_for, remember
from sidelight.setup.flashing.usb import Plug, is_same_port, likely_ports
from tests.support.commands import posix_only
from tests.support.flashing import Cable, board_to_flash, flash, usb_port
from tests.support.simulated import running_relay


def remembered(usb, port, display_id="aa11", name=None):
    usb[:] = [port]
    board = find_board("cyd")
    name = name_for(display_id, board, name)
    remember(name, display_id, board, Plug(port.device, ExitStack()), {})
    return load_settings().displays[name]


def test_only_ports_with_a_boards_usb_chip_are_likely(usb):
    usb += [usb_port("modem", "2c7c:0125"), usb_port("cyd"), usb_port("s3", "303a:1001")]
    assert [port.device for port in likely_ports()] == ["cyd", "s3"]


@pytest.mark.parametrize(
    ("arguments", "answers", "message"),
    [([], "n\n", "Nothing was changed"), (["--yes"], None, "name the board with --port")],
)
def test_a_likely_port_is_not_opened_until_the_user_claims_it(usb, arguments, answers, message):
    with Cable() as printer:
        usb.append(usb_port(printer.port))
        assert message in flash("--board", "cyd", *arguments, input=answers, code=1)
    assert printer.sent == b""


def test_with_no_port_the_usual_causes_are_given(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "release", lambda: "6.8.0-generic")
    assert "another cable" in flash(code=1)
    monkeypatch.setattr(platform, "release", lambda: "5.15.167.4-microsoft-standard-WSL2")
    assert "usbipd attach" in flash(code=1)


@posix_only
def test_a_missing_or_busy_port_is_named_with_the_cause(home):
    import serial

    assert "no such port" in flash("--port", str(home / "gone"), code=1)
    near, far = os.openpty()
    with serial.Serial(os.ttyname(far), exclusive=True):
        assert "another program has it open" in flash("--port", os.ttyname(far), code=1)
    os.close(near)
    os.close(far)


def test_a_port_is_followed_to_its_new_name_and_never_to_a_neighbour(usb):
    neighbour = usb_port("acm1", "303a:1001", location="1-3:1.0")
    usb += [usb_port("acm0", "303a:1001", location="1-2:1.0"), neighbour]
    plug = Plug("acm0", ExitStack())
    usb[:] = [neighbour, usb_port("acm3", "303a:4001", location="1-4:1.0")]
    assert not plug.follow()
    usb.append(usb_port("acm2", "303a:4001", location="1-2:1.2"))
    assert plug.follow()
    assert (plug.port, plug.usb_id) == ("acm2", "303a:4001")


def test_a_display_with_a_serial_number_is_known_in_any_socket(usb):
    display = remembered(usb, usb_port("acm0", "303a:4001", "dcda0c2f5e480000", "1-2"))
    assert is_remembered(usb_port("acm5", "303a:4001", "dcda0c2f5e480000", "3-1"), display)
    assert not is_remembered(usb_port("acm0", "303a:4001", "dcda0c2f77770000", "1-2"), display)


@pytest.mark.parametrize("serial", [None, "0001", "0123456789", "000000000001"])
def test_a_display_without_one_of_its_own_is_known_only_in_its_socket(usb, serial):
    display = remembered(usb, usb_port("usb0", serial=serial, location="1-2"))
    assert is_remembered(usb_port("usb1", serial=serial, location="1-2"), display)
    assert not is_remembered(usb_port("usb0", serial=serial, location="1-3"), display)


def test_moving_or_renaming_a_display_keeps_its_settings(usb):
    remembered(usb, usb_port("usb0", location="1-2"))
    update_settings({("displays", "cyd", "brightness"): 30})
    display = remembered(usb, usb_port("usb0", location="1-3"), name="shelf")
    assert (display.brightness, display.usb_location) == (30, "1-3")
    assert list(load_settings().displays) == ["shelf"]


def test_a_second_display_takes_no_name_from_the_first(usb):
    remembered(usb, usb_port("usb0", location="1-2"))
    remembered(usb, usb_port("usb1", location="1-3"), "bb22")
    assert list(load_settings().displays) == ["cyd", "cyd-2"]
    with pytest.raises(UserError, match="Another display is called cyd"):
        remembered(usb, usb_port("usb1", location="1-3"), "bb22", name="cyd")


@pytest.mark.slow
def test_a_running_relay_finds_the_new_display_and_lends_it_for_an_upgrade(usb, root, micropython):
    def shows_the_fleet():
        return board.wait_for_view(lambda view: view["shape"] != "card")

    with running_relay(), board_to_flash(root, "cyd", micropython, installed="cyd") as board:
        usb.append(usb_port(board.port))
        assert "known by this USB socket" in flash(input="y\ny\ny\ny\ntop\nn\n")
        shows_the_fleet()
        assert "cyd is ready" in flash("--yes", "--rotation", "0")
        shows_the_fleet()
        assert board.wire.hello["size"] == [240, 320]


@pytest.mark.parametrize(
    ("system", "listed", "typed", "same"),
    [
        ("win32", "COM12", "com12", True),
        ("win32", "COM12", r"\\.\COM12", True),
        ("win32", "COM12", "COM1", False),
        pytest.param(
            "darwin", "/dev/cu.usbserial-1", "/dev/tty.usbserial-1", True, marks=posix_only
        ),
        ("darwin", "/dev/cu.usbserial-1", "/dev/cu.usbserial-2", False),
    ],
)
def test_a_port_is_known_by_each_of_its_names(monkeypatch, system, listed, typed, same):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", system)
        assert is_same_port(listed, typed) == same
