"""Displays as `flash` leaves them, and agents for them to show."""

import json
from contextlib import ExitStack

from serial.tools import list_ports

from sidelight.api.client import post_hook
from sidelight.boards.catalogue import find_board
from sidelight.setup.flashing.remember import remember
from sidelight.setup.flashing.usb import Plug
from tests.support.flashing import usb_port
from tests.support.relay import until


def set_up(usb, name, board=None, **marks):
    """Remember a display as seen on a port with these marks. It is then plugged in, if given."""
    display_id = board.wait_until(lambda: board.wire.hello)["id"] if board else name
    port = usb_port(board.port if board else "elsewhere", **marks)
    usb.append(port)
    remember(name, display_id, find_board("cyd"), Plug(port.device, ExitStack()), {})
    if not board:
        usb.remove(port)


def start_session(project):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": project, "prompt": "Go"}
    post_hook("claude", json.dumps(event | {"cwd": f"/home/dev/{project}"}).encode())


def shows(board, text):
    return board.wait_for_view(lambda view: text in str(view))


def connected(relay):
    return sorted(display["name"] for display in relay.get("/v1/health")["displays"])


def let_the_relay_look(monkeypatch, times=10):
    """Return once it has listed the ports so many times more."""
    looks, listing = [], list_ports.comports
    monkeypatch.setattr(list_ports, "comports", lambda: looks.append(1) or listing())
    until(lambda: len(looks) > times)
