"""Firmware and relay of different versions work together, or say which to update."""

import asyncio
import json
from contextlib import contextmanager

import pytest

from sidelight.boards.catalogue import find_board
from sidelight.frontends.board.connection import serve_connections
from sidelight.links.serial_link import open_serial
from sidelight_fw import wire
from sidelight_sim.interpreter import install_firmware
from tests.links.desk import set_up, shows, start_session
from tests.support.commands import sidelight
from tests.support.simulated import running_relay, simulated

pytestmark = pytest.mark.slow


@contextmanager
def another_version(usb, root, *edits):
    """A display whose firmware differs by (file, old text, new text)."""
    install_firmware(root, find_board("cyd"), compiled=False)
    slot = root / "sidelight" / "a"
    (slot / "firmware.json").write_text(json.dumps({"version": "7.0", "build": "feed", "new": 1}))
    for name, old, new in edits:
        source = (slot / name).read_text(encoding="utf-8")
        assert old in source
        (slot / name).write_text(source.replace(old, new), encoding="utf-8")
    with simulated(root=root) as board, running_relay():
        set_up(usb, "desk", board)
        yield board


def firmware_finding(code):
    report = json.loads(sidelight("doctor", "--json", code=code).stdout)
    return next(each for each in report["checks"] if each["check"] == "firmware")


@pytest.mark.parametrize(
    ("step", "on_glass", "in_doctor"),
    [(-1, "Update this display", "sidelight flash"), (1, "Update the relay", "Upgrade Sidelight")],
)
def test_with_another_protocol_the_glass_and_doctor_say_which_to_update(
    usb, root, step, on_glass, in_doctor
):
    line = f"PROTOCOL = {wire.PROTOCOL}"
    with another_version(usb, root, ("sidelight_fw/wire.py", line, f"{line} + {step}")) as board:
        start_session("shop")
        assert "shop" not in str(shows(board, on_glass))
        assert in_doctor in firmware_finding(code=1)["fix"]


def test_a_newer_firmwares_fields_and_messages_are_ignored(usb, root):
    more_hello = ("sidelight_fw/app.py", '"buzzer":', '"camera": [640, 480], "buzzer":')
    send = 'self._connection.send("shown", [self._view_id'
    more_talk = (
        "sidelight_fw/app.py",
        send,
        f'self._connection.send("weather", [9]); {send}, "new"',
    )
    with another_version(usb, root, more_hello, more_talk) as board:
        for project in ("shop", "blog"):
            start_session(project)
            shows(board, project)
        assert ("weather", [9]) in board.wire.from_board
        assert firmware_finding(code=0)["summary"].startswith("Version 7.0; it works")


def test_a_newer_relays_fields_messages_and_shapes_do_no_harm():
    notice = {"shape": "notice", "state": None, "title": "Hello", "lines": []}
    pictures = []

    async def talk(call):
        await call.send("hologram", {"depth": 3})
        await call.send("settings", {"glow": 3})
        views = [notice, notice | {"sparkle": 1}, {"shape": "globe"}]
        for card, view in enumerate(views, 1):
            await call.send("beat", [0, 0, "14:31", "25 Dec", "new"])
            await call.send("view", view | {"at": card})
            while await call.receive() != ("shown", [card]):
                pass
            pictures.append(board.still_picture())

    async def newer_relay():
        async with asyncio.timeout(60), open_serial(board.port) as link:
            await serve_connections(link, talk)

    with simulated() as board:
        asyncio.run(newer_relay())
    assert pictures[0] == pictures[1] != pictures[2]
    assert pictures[2].getbbox()
