"""The order of a paint, and input during it: the whole app, on a clock that only the bus moves."""

import gc
from importlib import import_module

import pytest

from sidelight.frontends.board.screens import build
from sidelight.frontends.board.screens.page import Route
from sidelight_fw import wire
from sidelight_layouts.capacity import capacity
from sidelight_layouts.panel import Panel
from sidelight_layouts.theme import NEEDS_YOU, WORKING
from sidelight_sim.scenes import scene_context
from sidelight_sim.still import Still, render
from tests.support.fast_clock import fast_board

PANEL = Panel(320, 240, 143, touch=True)
BACK, BUTTON = (20, 16), (160, 215)
BAND_SECONDS = 0.015  # about what an ESP32 takes to fill one


def notice(view_id, action="go", **more):
    return {"shape": "notice", "title": "Hi", "back": 1, "button": ["Go", action]} | {
        "at": view_id,
        **more,
    }


class Relay:
    """Sends views by hand, and puts a finger down for some of the bands that follow."""

    def __init__(self, board):
        self._board, self._finger, self.bands = board, {}, 0
        board.run(0.6)
        self._channel = wire.Channel(board.cable.wire.hello["call"], wire.RELAY)
        transfer, write = board.circuit.spi_transfer, board.cable.wire

        def count_bands(bus, data, *rest):
            if len(data) > 500:
                self.bands += 1
                board.spend(BAND_SECONDS)
                if self.bands in self._finger:
                    board.circuit.touch(self._finger[self.bands])
            return transfer(bus, data, *rest)

        def acknowledge(data, from_board):
            write(data, from_board)
            for line in data.split(b"\n"):
                self._channel.receive(line)
            self._flush()

        board.circuit.spi_transfer = count_bands
        self._wire, board.cable.wire = write, acknowledge

    def send(self, kind, payload, finger=None, seconds=0.7):
        """`finger` maps a band's number to the point, or to None for the lift."""
        self._finger, self.bands = finger or {}, 0
        self._channel.send(kind, payload)
        self._flush()
        self._board.run(seconds)

    @property
    def heard(self):
        return [message for message in self._wire.from_board if message[0] != "health"]

    def _flush(self):
        output = self._channel.take_output()
        self._wire(output, False)
        self._board.cable.to_board += output


@pytest.fixture
def board(monkeypatch):
    with fast_board(monkeypatch, "cyd") as board:
        yield board


@pytest.fixture
def relay(board):
    relay = Relay(board)
    relay.send("view", {"shape": "card", "at": 1})
    return relay


@pytest.mark.parametrize("first_band", [1, 3, 6])
def test_a_tap_wholly_within_a_paint_counts_on_what_is_drawn(relay, first_band):
    relay.send("view", notice(2), {first_band: BACK, first_band + 5: None})
    assert relay.heard[1:] == [("shown", [2]), ("act", [2, "back"])]


def test_a_finger_that_lands_as_the_view_arrives_counts_once_its_spot_is_drawn(board, relay):
    board.circuit.touch(BACK)
    relay.send("view", notice(2), {6: None})
    assert relay.heard[1:] == [("shown", [2]), ("act", [2, "back"])]


def test_a_tap_that_is_over_before_its_spot_is_drawn_does_not_count(relay):
    relay.send("view", notice(2), {1: BUTTON, 6: None})
    assert relay.heard[1:] == [("shown", [2])]


@pytest.mark.parametrize(("action", "counts"), [("go", True), ("?deny", False)])
def test_only_an_answer_is_dropped_during_a_repaint_of_the_same_view(relay, action, counts):
    relay.send("view", notice(2, action))
    relay.send(
        "set", {"state": 1, "lines": ["word " * 24], "toast": [1, "Hm"]}, {1: BUTTON, 5: None}
    )
    assert relay.bands > 5
    assert (("act", [2, action]) in relay.heard) == counts


def test_a_long_press_reaches_the_relay_as_its_own_message(board, relay):
    relay.send("view", notice(2, long=["go"]))
    board.circuit.touch(BUTTON)
    board.run(1)
    board.circuit.touch(None)
    board.run(0.3)
    assert relay.heard[2:] == [("long", [2, "go"])]


def test_glyphs_that_were_owed_on_one_link_are_asked_for_on_the_next(board, relay, monkeypatch):
    need = ("need", [["sans13", "中"]])
    relay.send("view", {"shape": "text", "text": ["p中"], "at": 2})
    assert relay.heard.count(need) == 1
    monkeypatch.setattr(import_module("sidelight_fw.usb").UsbLink, "name", "wifi")
    board.run(0.7)
    assert relay.heard.count(need) == 2


def test_the_row_that_needs_the_user_is_painted_first():
    deck = build(Route(), scene_context("design", capacity(PANEL))).view
    first, second, *rest = deck["rows"]
    assert deck[first][0] == NEEDS_YOU
    before = deck | {"rows": [second, first, *rest], first: [WORKING, *deck[first][1:]]}
    for earlier in ({"shape": "card"}, before):
        still = Still(PANEL)
        still.show(earlier)
        picture = still.show(deck)
        _, top, _, height, _ = still.screen.targets[0]
        in_row = [top <= y and y + rows <= top + height for _, y, _, rows in still.writes]
        assert in_row[0] and in_row == sorted(in_row, reverse=True)
        assert picture.tobytes() == render(deck, PANEL).tobytes()


@pytest.mark.parametrize("has_radio", [True, False])
def test_a_heap_that_grows_into_a_radios_memory_is_noticed_once(board, monkeypatch, has_radio):
    memory = import_module("sidelight_fw.memory").Memory(has_radio)
    for size, has_grown in ((112_000, False), (145_000, has_radio), (145_000, False)):
        monkeypatch.setattr(gc, "mem_alloc", lambda size=size: size)
        memory.collect()
        assert memory.has_overgrown() == has_grown
