"""Several displays on one relay."""

import os
from contextlib import contextmanager

import pytest
import serial

from sidelight_fw import wire
from tests.links.desk import connected, set_up, shows, start_session
from tests.support.commands import posix_only, sidelight
from tests.support.flashing import usb_port
from tests.support.relay import until
from tests.support.simulated import running_relay, simulated


@pytest.mark.slow
def test_each_display_has_its_own_screen_and_projects(usb):
    with simulated("cyd") as desk, simulated("t-display") as shelf, running_relay() as relay:
        set_up(usb, "desk", desk, location="1-2")
        set_up(usb, "shelf", shelf, location="1-3")
        sidelight("config", "set", "displays.shelf.projects", "blog")
        start_session("shop")
        start_session("blog")
        desk.wait_for_view(lambda view: len(view.get("rows", ())) == 2)
        shelf.wait_for_view(lambda view: "blog" in str(view) and "shop" not in str(view))
        assert connected(relay) == ["desk", "shelf"]

        desk.pass_time(1)
        desk.tap(desk.view["rows"][0])
        desk.wait_for_view(lambda view: view["shape"] == "flow")
        assert shelf.view["shape"] == "deck"


@contextmanager
def stuck_display(clogged):
    """A port whose board says hello and no more. If `clogged`, writing to it blocks."""
    import termios
    import tty

    near, far = os.openpty()
    tty.setraw(far)
    if clogged:
        termios.tcflow(far, termios.TCOOFF)
    hello = wire.hello_line({"protocol": wire.PROTOCOL, "call": 7, "id": "stuck"})
    try:
        yield os.ttyname(far), lambda: os.write(near, hello)
    finally:
        os.close(near)
        os.close(far)


def wait_an_hour(port, _):
    port._write_timeout = 3600


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("clogged", [False, True], ids=["never acknowledges", "never reads"])
def test_a_stuck_display_delays_no_other(usb, monkeypatch, clogged):
    # With no deadline to free it, the relay would wait for ever if it waited at all.
    monkeypatch.setattr("sidelight.frontends.board.connection._TRIES", 10**6)
    monkeypatch.setattr(serial.Serial, "write_timeout", property(fset=wait_an_hour))
    set_up(usb, "stuck", location="1-3")
    with simulated() as board, running_relay() as relay, stuck_display(clogged) as (port, greet):
        set_up(usb, "desk", board, location="1-2")
        usb.append(usb_port(port, location="1-3"))
        until(lambda: greet() and connected(relay) == ["desk", "stuck"])
        for project in ("one", "two", "three"):
            start_session(project)
            shows(board, project)
        assert connected(relay) == ["desk", "stuck"]
