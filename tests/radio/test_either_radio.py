"""What holds on both radios, with the real firmware and the relay's own links."""

import asyncio
import random
from base64 import b64decode
from contextlib import ExitStack

import pytest
from msgspec.structs import replace
from PIL import Image, ImageChops

from sidelight.api.client import post_hook
from sidelight.frontends.board.radios import pause_after
from sidelight.links.dial import dial
from sidelight.links.pairings import keys_path
from sidelight.links.secure_link import directions, new_greeting
from tests.support import answering
from tests.support.answering import allow, asking, deny, enrol, turn_on_approvals
from tests.support.commands import sidelight
from tests.support.radio import links_of, stranger, wait_for_new_call, why_absent
from tests.support.relay import sidelight as sidelight_process
from tests.support.simulated import running_relay, simulated


def start_session(project):
    body = f'{{"hook_event_name": "UserPromptSubmit", "session_id": "{project}", '
    post_hook("claude", f'{body}"cwd": "/home/dev/{project}", "prompt": "Go"}}'.encode())


def shows(board, project):
    return board.wait_for_view(lambda view: project in str(view))


@pytest.mark.slow
@pytest.mark.needs(*answering.NEEDS)
def test_micropython_shows_the_deck_and_answers_and_a_capture_tells_nothing(
    link, micropython, request
):
    if link == "ble":
        request.getfixturevalue("private_bluez").mtu = 23
    turn_on_approvals()
    capture = {True: b"", False: b""}

    def record(data, from_board):
        capture[from_board] += data
        return data

    with (
        running_relay(simulators_may_answer=True) as relay,
        simulated("cyd", micropython, relay=relay, link=link) as board,
    ):
        board.air.alter = record
        enrol(board)
        start_session("shop-api")
        shows(board, "shop-api")
        with asking("make release") as hook:
            allow(board, "make")
            assert hook.verdict() == "allow"
        with asking("rm -r build") as hook:
            deny(board, "rm -r")
            assert hook.verdict() == "deny"
        assert links_of(relay) == [link]
        assert board.serial.received == 0
    for sent in capture.values():
        lines = sent.split(b"\n")[:-1]
        decoded = b"".join(map(b64decode, lines))
        assert len(decoded) > 1000
        for secret in (b"shop-api", b"release", b"enrolment", board.pairing.key.encode()):
            assert secret not in sent + decoded


@pytest.mark.slow
def test_the_picture_is_that_of_usb_but_for_the_mark_of_the_link(link, tmp_path):
    pictures = []
    for each in ("usb", link):
        path = tmp_path / f"{each}.png"
        done = sidelight_process("sim", "--scene=design", f"--link={each}", "--screenshot", path)
        assert (done.returncode, done.stderr) == (0, "")
        with Image.open(path) as picture:
            pictures.append(picture.convert("RGB"))
    _, _, _, bottom = ImageChops.difference(*pictures).getbbox()
    assert bottom < 40


@pytest.mark.slow
def test_the_battery_is_told_over_the_air():
    with running_relay() as relay, simulated("t-display", relay=relay, link="wifi") as board:
        board.wait_for_view()
        assert (
            0 < board.wait_until(lambda: relay.get("/v1/health")["displays"][0]["battery"]) <= 100
        )


@pytest.mark.slow
def test_usb_wins_while_it_is_plugged_in(link):
    with running_relay() as relay, simulated(relay=relay, link=link) as board:
        board.wait_for_view()
        board.plug()
        board.wait_until(lambda: links_of(relay) == ["usb"], "USB alone")
        start_session("by-cable")
        board.wait_until(lambda: "by-cable" in str(board.usb.view))
        assert "by-cable" not in str(board.wire.to_board)
        board.unplug(on_battery=True)
        start_session("by-air")
        shows(board, "by-air")
        assert links_of(relay) == [link]
        assert board.chip.boots == 1


@pytest.mark.slow
def test_it_heals_after_a_power_cut_a_silence_and_a_new_relay(link):
    with simulated(link=link, remembered="desk") as board:
        with running_relay() as relay:
            board.wait_for_view()
            wait_for_new_call(board, board.reset)
            board.air.alter = lambda data, from_board: b""  # as when the computer sleeps
            board.wait_until(lambda: why_absent(relay) != "connected", "the relay to give up")
            wait_for_new_call(board, lambda: setattr(board.air, "alter", lambda data, _: data))
        with running_relay():
            start_session("later")
            shows(board, "later")


@pytest.mark.slow
def test_a_damaged_piece_costs_one_frame_and_not_the_connection(link):
    connections, seeded = set(), random.Random(3)
    harms = [
        lambda data: b"",
        lambda data: data + data,
        lambda data: data[: len(data) // 2],
        lambda data: data[:9] + bytes([data[9] ^ 1]) + data[10:] if len(data) > 9 else data,
    ]
    with running_relay() as relay, simulated(relay=relay, link=link) as board:
        board.wait_for_view()
        board.air.listeners.append(lambda data, from_board, on: connections.add(on))
        for number, harm in enumerate(harms * 2):
            due = [number < len(harms)]

            def alter(data, from_board, due=due, harm=harm):
                return harm(data) if due == [from_board] and (due.pop(), True) else data

            board.air.alter = alter
            project = f"p{seeded.randrange(10**6)}"
            start_session(project)
            board.wait_until(lambda due=due: not due)
        first = board.wire.shown
        board.tap("menu")
        board.wait_for_view(lambda view: view["at"] != first)
    assert len(connections) == 1


@pytest.mark.slow
def test_idle_strangers_cannot_keep_the_owner_out_or_push_it_off(link, micropython):
    with simulated("cyd", micropython, link=link, remembered="desk") as board, ExitStack() as stack:
        idle = [stack.enter_context(stranger(board)) for _ in range(3)]
        with running_relay():
            board.wait_for_view()
            owners = set()
            board.air.listeners.append(lambda data, from_board, on: owners.add(on))
            idle += [stack.enter_context(stranger(board)) for _ in range(3)]
            board.wait_until(lambda: not any(each.connected for each in idle), "their deadline")
            start_session("still-here")
            shows(board, "still-here")
        assert len(owners) == 1
        assert not any(each.heard for each in idle)


@pytest.mark.slow
def test_a_stranger_can_show_nothing_with_a_recording_another_key_or_plain_lines(link):
    recording = []
    with simulated(link=link, remembered="desk") as board:
        board.air.listeners.append(lambda data, from_board, _: from_board or recording.append(data))
        with running_relay():
            board.wait_for_view()
        replay = b"".join(recording)
        board.reset()
        board.wait_until(lambda: board.chip.boots == 2)
        board.pass_time(1)
        waiting = board.still_picture()
        greeting = new_greeting()
        forged = directions(bytes(32), greeting, new_greeting())[0].seal(b"\n")
        for words in (replay, greeting + b"\n" + forged, b'\n#E00view {"shape":"notice"}\n'):
            with stranger(board) as other:
                other.send(words)
                board.wait_until(lambda: not other.connected, "it to hang up")
                assert len(other.heard.split()) <= 2  # a nonce, and a frame with nothing in it
        assert board.still_picture() == waiting


@pytest.mark.slow
def test_a_relay_with_another_key_is_told_so(link):
    async def attempt(pairing):
        try:
            async with dial(pairing):
                return "connected"
        except OSError as error:
            return str(error)

    with simulated(link=link) as board:
        board.wait_until(lambda: asyncio.run(attempt(board.pairing)) == "connected")
        wrong = replace(board.pairing, key="00" * 32)
        board.wait_until(lambda: "another key; pair it again" in asyncio.run(attempt(wrong)))


@pytest.mark.slow
def test_a_running_relay_lets_go_of_a_display_that_is_forgotten(link):
    with simulated(link=link, remembered="Desk") as board, running_relay() as relay:
        board.wait_for_view()
        assert "dropped the key of Desk" in sidelight("pair", "--forget", "--display=desk").output
        board.wait_until(lambda: not links_of(relay) and not why_absent(relay))
        assert board.pairing.key not in keys_path().read_text()


@pytest.mark.slow
def test_a_lost_or_damaged_key_file_is_named():
    with simulated(link="wifi", remembered="desk") as board:
        keys_path().write_text("{")
        with running_relay() as relay:
            board.wait_until(lambda: "keys.json is damaged" in why_absent(relay))
            keys_path().unlink()
            board.wait_until(lambda: "no key on this computer" in why_absent(relay))


@pytest.mark.slow
def test_a_damaged_pairing_leaves_usb_working():
    with simulated(link="wifi", scene="one", plugged=True) as board:
        board.lose_power()
        (board.root / "sidelight/pairing.json").write_text('{"version": 1, "radio": "lora"}')
        board.usb.view = None
        board.reset()
        board.wait_until(lambda: b"no radio" in board.usb.console and board.usb.view)


def test_redials_slow_down_but_stay_brisk_for_an_update():
    pauses = [pause_after(seconds) for seconds in (0, 30, 240, 86_400)]
    assert pauses == sorted(set(pauses))
    assert pauses[0] > 0 and pauses[2] < 10 and pauses[3] <= 30
