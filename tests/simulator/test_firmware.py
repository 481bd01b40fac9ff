"""The real firmware on a simulated board: what its panel shows, and how its link heals."""

import pytest
import serial
from PIL import ImageChops

from sidelight.settings.schema import DisplaySettings, Settings
from sidelight_fw import wire
from sidelight_layouts.local import Local
from sidelight_layouts.panel import Panel
from sidelight_sim.hosts import Host, wait_until_settled
from sidelight_sim.interpreter import HEAP_KB
from sidelight_sim.still import render
from tests.support.fast_clock import fast_board
from tests.support.simulated import running_relay, simulated

WAITING = {
    "shape": "notice",
    "state": None,
    "title": "Waiting for relay",
    "lines": ["On your computer, run", "sidelight"],
}


def shows(board, view, banner=None):
    """A test for a picture: that it is this view, give or take the widening of 16-bit colour."""
    model, local = board.board, Local()
    local.banner = banner
    panel = Panel(model.width, model.height, model.dpi, model.kind, model.round, bool(model.touch))
    wanted = render(view, panel, local)
    return lambda picture: (
        max(most for _, most in ImageChops.difference(picture, wanted).getextrema()) < 8
    )


def notice(title):
    return {"shape": "notice", "state": None, "title": title, "lines": ["word " * 30], "at": 1}


def blurt(board, messages):
    """Send messages as a relay would, but without waiting for any acknowledgement."""
    call = board.wait_until(lambda: board.wire.hello)["call"]
    relay, imagined = wire.Channel(call, wire.RELAY), wire.Channel(call, wire.BOARD)
    for message in messages:
        relay.send(*message)
    stream = b""
    while chunk := relay.take_output():
        stream += chunk
        imagined.receive(chunk.strip())
        relay.receive(imagined.take_output().strip())
    before = board.serial.received
    with serial.serial_for_url(board.port, 115200) as port:
        port.write(stream)
        board.wait_until(lambda: board.serial.received == before + len(stream))


@pytest.mark.slow
@pytest.mark.parametrize("model", ["cyd", "trmnl"])
def test_both_interpreters_give_the_same_pixels(model, micropython):
    with (
        simulated(model, scene="design") as on_cpython,
        simulated(model, micropython, scene="design") as on_micropython,
    ):
        pictures = [board.settle() for board in (on_cpython, on_micropython)]
        assert pictures[0].tobytes() == pictures[1].tobytes()
        assert on_micropython.view["shape"] == "deck"
        assert not shows(on_micropython, WAITING)(pictures[1])
        assert not list(on_micropython.root.glob("sidelight/**/*.py"))
        assert 0 < on_micropython.free_heap < HEAP_KB * 1024
        assert 4096 < on_micropython.chip.largest_buffer <= 16 * 1024
        assert on_micropython.serial.dropped == on_cpython.serial.dropped == 0


@pytest.mark.slow
def test_a_sender_that_ignores_acknowledgements_overflows_the_ring(interpreter):
    with simulated("cyd", interpreter, speed=3) as board:
        board.wait_for(shows(board, WAITING))
        cards = [notice(str(number)) | {"state": number % 4, "at": number} for number in range(12)]
        blurt(board, [("view", card) for card in cards])
        board.pass_time(1)
        assert board.serial.dropped > 0
        assert not shows(board, cards[-1])(board.still_picture())


@pytest.mark.slow
def test_an_exception_shows_on_the_panel_and_the_app_restarts(interpreter):
    crashed = {"shape": "notice", "state": 1, "title": "Crashed"}
    detail = "gone" if interpreter else "'gone'"
    with simulated("cyd", interpreter, speed=4, expect_problems=True) as board:
        board.wait_for(shows(board, WAITING))
        board.wait_until(lambda: board.wire.hello)
        board.listeners.clear()  # the wiretap would choke on this too
        blurt(board, [("set", {"-": ["gone"]})])
        board.wait_until(lambda: board.problems)
        board.wait_for(shows(board, crashed | {"lines": ["KeyError", detail, "Restarting…"]}))
        board.wait_for(shows(board, WAITING))
        assert board.chip.boots == 2
        assert ["KeyError" in problem for problem in board.problems] == [True]


@pytest.mark.slow
def test_a_view_too_large_for_the_heap_is_given_up_without_a_restart(micropython):
    with simulated("cyd", micropython, speed=2, expect_problems=True) as board:
        first = board.wait_until(lambda: board.wire.hello)["call"]
        channel = wire.Channel(first, wire.RELAY)
        channel.send("view", [[]] * 2700)
        with serial.serial_for_url(board.port, 115200, timeout=60) as port:
            while channel.backlog and not board.ran_short:
                port.write(channel.take_output())
                channel.receive(port.readline().strip())
        board.wait_until(lambda: board.wire.hello["call"] != first)
        blurt(board, [("view", notice("Back again"))])
        board.wait_for(shows(board, notice("Back again")))
        assert (board.ran_short, board.problems, board.chip.boots) == (True, [], 1)


@pytest.mark.slow
def test_the_test_card_gives_way_when_there_is_no_relay():
    card = {"shape": "card", "at": 1}
    with simulated("cyd", speed=2) as board:
        blurt(board, [("view", card)])
        board.wait_for(shows(board, card))
        board.set_speed(20)
        board.wait_for(shows(board, WAITING))


@pytest.mark.slow
def test_health_tells_the_heaps_apart_and_times_the_boot_and_a_paint(micropython):
    with simulated("cyd", micropython, scene="design") as board:
        health = board.wait_until(lambda: board.sent("health"))[0]
    assert health["idf_largest"] == 53_248 < health["idf_free"]
    assert 0 < health["heap"] < 40_000 < health["heap_size"] <= HEAP_KB * 1024
    assert 31 < health["paint_ms"] < health["boot_ms"] - 240  # the wire, and the LCD's waits


@pytest.mark.slow
def test_a_board_unplugged_with_its_port_open_seldom_stalls():
    with simulated("waveshare-2", scene="design", link="wifi", plugged=True) as board:
        board.wait_until(lambda: board.usb.hello)
        board.unplug(on_battery=True)
        board.wait_for_view()
        board.pass_time(4)
        sent = board.serial.sent
        board.pass_time(6)
        assert board.chip.usb_stalls
        assert board.serial.sent - sent < 400  # one hello


def test_a_sleeping_lcd_wakes_when_a_relay_brings_a_new_theme(monkeypatch):
    with fast_board(monkeypatch, "cyd") as board:
        board.run(21 * 60, stride=10)
        assert not board.picture().getbbox()
        light = DisplaySettings(id=board.cable.wire.hello["id"], theme="light")
        board.store.settings = Settings(displays={"desk": light})
        board.plug_in()
        board.run(15)
        assert min(board.picture().getpixel((0, 120))) > 200


@pytest.mark.slow
def test_epaper_waits_for_a_relay_and_says_once_that_it_has_gone():
    with simulated("trmnl", speed=20) as board:
        board.wait_for(shows(board, WAITING))
        board.set_speed(1)
        blurt(board, [("beat", [0, 0, "14:31", "25 Dec"]), ("view", notice("Last word"))])
        board.set_speed(200)
        board.wait_for(shows(board, notice("Last word"), "Offline since 25 Dec 14:31"))
        board.pass_time(10)
        refreshes = len(board.circuit.refreshes)
        board.pass_time(70)
        assert len(board.circuit.refreshes) == refreshes


@pytest.mark.slow
def test_an_lcd_says_how_stale_it_is():
    with simulated("cyd") as board:
        board.wait_for(shows(board, WAITING))
        blurt(board, [("beat", [0, 0, "14:31", "25 Dec"]), ("view", notice("Last word"))])
        board.wait_for(shows(board, notice("Last word")))
        board.set_speed(100)
        board.wait_for(shows(board, notice("Last word"), "Stale since 14:31 · 1m"))


@pytest.mark.slow
@pytest.mark.parametrize("over_socket", [False, True], ids=["pty", "socket"])
def test_plugging_in_late_unplugging_and_rebooting_all_heal(over_socket):
    with simulated("cyd", over_socket=over_socket) as board:
        board.unplug()
        with running_relay(ports=(board.port,)) as relay:
            calls = set()

            def heals():
                board.wait_until(lambda: board.wire.hello and board.wire.hello["call"] not in calls)
                assert board.wait_for_view()["shape"] == "deck"
                assert not shows(board, WAITING)(board.still_picture())
                assert len(relay.get("/v1/health")["displays"]) == 1
                calls.add(board.wire.hello["call"])

            board.wait_until(lambda: relay.get("/v1/health")["ports"])
            board.plug()
            heals()
            board.reset()
            heals()
            board.unplug()
            board.wait_until(lambda: not relay.get("/v1/health")["displays"])
            assert not board.picture().getbbox()
            board.plug()
            heals()


def test_a_tap_on_a_target_reaches_the_relay(interpreter):
    with simulated("cyd", interpreter, scene="design") as board:
        deck = board.wait_for_view()
        row = max(board.targets, key=lambda action: board.targets[action][1])
        board.tap(row)
        board.wait_for_view(lambda view: view["at"] != deck["at"])
        assert ("act", [deck["at"], row]) in board.wire.from_board


@pytest.mark.slow
def test_a_picture_is_not_settled_while_glyphs_are_on_their_way():
    with simulated("cyd", speed=2) as board:
        board.host = Host()
        board.host.is_settled = lambda: True  # as a relay says until it hears what is lacking
        blurt(board, [("view", notice("计划") | {"lines": []})])
        board.wait_until(lambda: board.sent("need"))
        with pytest.raises(TimeoutError):
            wait_until_settled(board, board.host, board.check, timeout=1)
