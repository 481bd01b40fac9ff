"""A CH340 is as likely a 3D printer as a display."""

import pytest

from tests.links.desk import connected, let_the_relay_look, set_up
from tests.support.flashing import Cable, flash, usb_port
from tests.support.relay import until
from tests.support.simulated import running_relay, simulated

SERIAL = "dcda0c2f5e480000"
CHATTER = {"silent": b"", "printer": b'ok T:21.3 /0.0\n#H{"protocol":1,"call":7,"id":"aa11"}0\n'}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr("sidelight.frontends.board.connection.SILENT_SECONDS", 0.05)


@pytest.mark.slow
def test_a_port_that_was_never_set_up_is_never_opened(usb, monkeypatch):
    set_up(usb, "by-socket", location="1-2")
    set_up(usb, "by-serial", usb_id="303a:4001", serial=SERIAL, location="1-3")
    with Cable() as stranger, Cable() as ours, running_relay():
        for marks in (
            {"location": "1-4"},
            {"location": None},
            {"location": "1-2", "usb_id": "10c4:ea60"},
            {"location": "1-3", "usb_id": "303a:4001"},
            {"location": "1-3", "usb_id": "303a:4001", "serial": "dcda0c2f77770000"},
            {"location": "1-3", "usb_id": "2c7c:0125", "serial": SERIAL},
        ):
            usb[:] = [usb_port(stranger.port, **marks)]
            let_the_relay_look(monkeypatch, 3)
        usb.append(usb_port(ours.port, location="1-2"))
        until(lambda: ours.opened)
    assert stranger.opened == 0


@pytest.mark.slow
def test_a_board_that_was_flashed_elsewhere_is_not_opened_either(usb, monkeypatch):
    set_up(usb, "mine", location="1-2")
    with simulated(over_socket=True) as board, Cable(board) as cable, running_relay() as relay:
        usb.append(usb_port(cable.port, location="1-4"))
        board.wait_until(lambda: board.wire.hello)
        let_the_relay_look(monkeypatch)
        assert (cable.opened, connected(relay)) == (0, [])


@pytest.mark.slow
@pytest.mark.parametrize("kind", CHATTER)
def test_another_device_in_a_remembered_socket_is_never_written_to(usb, monkeypatch, kind):
    set_up(usb, "desk", location="1-2")
    with Cable() as device, running_relay() as relay:
        device.chatter = CHATTER[kind]
        for pluggings in (1, 2):
            usb[:] = [usb_port(device.port, location="1-2")]
            until(lambda wanted=pluggings: device.closed == wanted)
            let_the_relay_look(monkeypatch, 45)  # longer than the pause before a retry
            assert device.opened == pluggings  # opening a port can reset its device
            assert relay.get("/v1/health")["ports"] == {device.port: "silent"}
            usb.clear()
            until(lambda: not relay.get("/v1/health")["ports"])
    assert device.sent == b""


def test_a_named_port_is_not_written_to_before_a_hello():
    with Cable() as device, running_relay(ports=(device.port,)):
        until(lambda: device.closed)
    assert device.sent == b""


@pytest.mark.slow
def test_flash_in_a_script_does_not_write_to_it_either(usb):
    set_up(usb, "desk", location="1-2")
    with Cable() as device:
        usb.append(usb_port(device.port, location="1-2"))
        assert "name the board with --port" in flash("--yes", "--board", "cyd", code=1)
    assert device.sent == b""
