"""Once a display is set up, plugging it in is enough."""

import pytest

from tests.links.desk import connected, set_up, shows, start_session
from tests.support.flashing import Cable, usb_port
from tests.support.simulated import running_relay, simulated

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("marks", "second_socket"),
    [({}, "1-2"), ({"usb_id": "303a:4001", "serial": "dcda0c2f5e480000"}, "3-1")],
    ids=["known by socket", "known by serial number"],
)
def test_plugging_in_rebooting_and_replugging_under_a_new_name_heal(usb, marks, second_socket):
    with simulated(over_socket=True) as board, Cable(board) as renamed:
        set_up(usb, "desk", board, location="1-2", **marks)
        board.unplug()
        port = usb.pop()
        with running_relay() as relay:
            start_session("before")
            board.plug()
            usb.append(port)
            shows(board, "before")

            call = board.wire.hello["call"]
            board.reset()
            board.wait_until(lambda: board.wire.hello["call"] != call)
            shows(board, "before")

            board.unplug()
            usb.clear()
            board.wait_until(lambda: not connected(relay))
            start_session("meanwhile")
            board.plug()
            usb.append(usb_port(renamed.port, location=second_socket, **marks))
            assert "before" in str(shows(board, "meanwhile"))
            assert connected(relay) == ["desk"]


def test_a_display_that_stays_plugged_in_finds_the_next_relay(usb):
    with simulated() as board:
        set_up(usb, "desk", board)
        for project in ("first", "second"):
            with running_relay():
                start_session(project)
                view = shows(board, project)
        assert "first" not in str(view)
        assert board.chip.boots == 1


def test_a_display_that_takes_the_place_of_another_is_found_while_that_stays_plugged_in(usb):
    with simulated() as old, simulated() as new:
        set_up(usb, "desk", old, location="1-1")
        with running_relay():
            start_session("api")
            shows(old, "api")
            set_up(usb, "desk", new, location="1-2")
            shows(new, "api")
