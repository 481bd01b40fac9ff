import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.frontends.board.patch import difference
from sidelight_fw import wire
from tests.wire import both_interpreters

RING_BYTES = 259
JSON = st.recursive(
    st.integers(-(2**29), 2**29) | st.text(max_size=300),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=6,
)
VIEWS = st.dictionaries(
    st.sampled_from("abcde"),
    st.integers(0, 2) | st.lists(st.sampled_from(["x" * 9, 1]), max_size=4),
)


def ends(call=7):
    return wire.Channel(call, wire.RELAY), wire.Channel(call, wire.BOARD)


def hear(channel, data):
    return [found for line in data.split(b"\n") if (found := channel.receive(line))]


@given(st.lists(JSON, max_size=4), st.randoms(use_true_random=True))
def test_messages_arrive_once_and_in_order_over_a_bad_link(payloads, random):
    assert both_interpreters.carry(payloads, random) == payloads


@given(JSON)
def test_lines_are_harmless_to_a_repl_and_fit_the_ring(payload):
    relay, board = ends()
    relay.send("view", payload)
    while relay.backlog:
        line = relay.take_output()
        assert line.startswith(b"\n#") and len(line) <= RING_BYTES
        assert line.count(b"\n") == 2
        assert not any(character < " " or character == "\x7f" for character in line.decode()[1:-1])
        hear(board, line)
        hear(relay, board.take_output())


def test_our_own_echo_and_an_earlier_calls_lines_are_not_taken():
    relay, board = ends(7)
    relay.send("view", {})
    line = relay.take_output()
    assert hear(relay, line) == hear(ends(8)[1], line) == []
    assert hear(board, line) == [("view", {})]


def test_numbers_wrap():
    relay, board = ends()
    for number in range(600):
        relay.send("beat", [number])
        assert hear(board, relay.take_output()) == [("beat", [number])]
        hear(relay, board.take_output())


def test_an_oversized_message_is_refused():
    with pytest.raises(ValueError, match="too long"):
        ends()[0].send("view", "x" * wire.MESSAGE_BYTES)


def test_a_hello_gets_through_after_boot_noise():
    lines = wire.LineReader(100)
    assert lines.feed(b"\xff" * 5000) == []
    (line,) = lines.feed(wire.hello_line({"id": "a"}))
    assert wire.read_hello(line) == {"id": "a"}


@given(VIEWS, VIEWS)
def test_a_patch_turns_one_view_into_the_other_and_leaves_the_first(old, new):
    before = repr(old)
    assert wire.patched(old, difference(old, new)) == new
    assert repr(old) == before


def test_rubbish_and_damage_on_cpython():
    assert both_interpreters.survive(300) > 0


def test_rubbish_and_damage_on_micropython(micropython):
    folders = [Path(wire.__file__).parents[1], Path(both_interpreters.__file__).parent]
    code = "import both_interpreters as b; print(b.survive(300) > 0)"
    done = subprocess.run(
        [micropython, "-X", "heapsize=144K", "-c", code],
        env={"MICROPYPATH": os.pathsep.join(map(str, folders))},
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("True\n", "")
