"""sidelight pair, with real mpremote, on a simulated board's cable."""

import json
import stat
import sys
from contextlib import contextmanager

import pytest
from click.testing import _NamedTextIOWrapper

from sidelight.errors import UserError
from sidelight.links.pairings import BOARD_FILE, Pairing, keys_path, paired_displays, save_key
from sidelight.settings.schema import DisplaySettings
from sidelight.settings.store import load_settings
from sidelight.setup.pairing import flow, network
from tests.support.commands import sidelight
from tests.support.radio import links_of
from tests.support.simulated import running_relay, simulated

PASSWORD = "pä ss'\"\\word "


@pytest.fixture
def board(hosts):
    with simulated(over_socket=True) as board:
        board.air.router.password = PASSWORD
        hosts["127.0.0.1"] = board.air.router
        board.wait_until(lambda: board.usb.hello)
        yield board


def pair(board, *arguments, **options):
    if not board.chip.in_repl:
        board.pass_time(0.5)  # an LCD's model complains of a Ctrl-C inside a command
    return sidelight("pair", "--port", board.port, *arguments, **options).output


def stored(board):
    path = board.root / BOARD_FILE
    return json.loads(path.read_bytes()) if path.exists() else None


@contextmanager
def a_relay_reaches(board, radio):
    with running_relay() as relay:
        board.wait_until(lambda: links_of(relay) == [radio], "the relay to dial")
        yield relay


@pytest.mark.slow
def test_pairing_for_wifi_and_forgetting(hosts, home, micropython, caplog):
    caplog.set_level("DEBUG")
    with simulated("cyd", micropython, over_socket=True) as board:
        router = hosts["127.0.0.1"] = board.air.router
        router.ssid, router.password = "Bob’s Café", PASSWORD
        board.wait_until(lambda: board.usb.hello)
        typed = f"\ufeff{PASSWORD}\r\n"
        said = pair(board, "--wifi", "--ssid", "bob’s café", input=typed.encode())
        assert "cyd answers over WiFi" in said
        assert (stored(board)["ssid"], stored(board)["password"]) == (router.ssid, PASSWORD)
        (pairing,) = paired_displays(load_settings().displays.values())
        assert pairing.key == stored(board)["key"]
        assert sys.platform == "win32" or stat.S_IMODE(keys_path().stat().st_mode) == 0o600
        with a_relay_reaches(board, "wifi") as relay:
            on_host = [path for path in home.rglob("*") if path.is_file()]
            written = said + caplog.text + "".join(p.read_text("utf-8", "ignore") for p in on_host)
            assert "pä ss" not in written and "p\\u00e4 ss" not in written
            assert pairing.key not in said + caplog.text + repr(pairing)
            assert "USB only" in pair(board, "--forget")
            board.wait_until(lambda: board.chip.boots == 3 and not links_of(relay))
        assert stored(board) is board.air.station is load_settings().displays["cyd"].radio is None
        assert pairing.key not in keys_path().read_text()


@pytest.mark.slow
def test_a_person_picks_from_a_list_and_pairs_again_for_ble(bluez, board, monkeypatch):
    monkeypatch.setattr(_NamedTextIOWrapper, "isatty", lambda self: True, raising=False)
    said = pair(board, "--wifi", input=f"1\n{PASSWORD}\n")
    assert "1  Simulated" in said and "pä" not in said
    first = stored(board)["key"]
    bluez.in_range.append(board.air)
    assert "cyd answers over Bluetooth" in pair(board, "--ble")
    assert stored(board)["key"] != first and "password" not in stored(board)
    with a_relay_reaches(board, "ble"):
        pass


@pytest.mark.slow
def test_an_open_hidden_network_and_a_fixed_address(board, hosts):
    router = board.air.router
    router.password, router.hidden = "", True
    hosts.clear()
    assert "answers" in pair(board, "--wifi", "--ssid=Simulated", "--address", router.address)
    assert load_settings().displays["cyd"].address == router.address


@pytest.mark.slow
@pytest.mark.parametrize(
    ("router", "password", "words"),
    [
        ({}, "not the one", "Simulated refused the password"),
        ({}, "", "Simulated needs a password"),
        ({"gigahertz": 5}, PASSWORD, "5 GHz only"),
        ({}, "x" * 65, "8 to 64 bytes"),
        ({}, "short", "8 to 64 bytes"),
    ],
)
def test_it_says_why_it_cannot_join_and_changes_nothing(
    board, monkeypatch, router, password, words
):
    monkeypatch.setattr(network, "JOIN_SECONDS", 2)
    board.set_speed(20)
    vars(board.air.router).update(router)
    assert words in pair(board, "--wifi", "--ssid=Simulated", input=password + "\n", code=1)
    assert stored(board) is None and not keys_path().exists() and not load_settings().displays
    board.wait_until(lambda: board.chip.boots == 2, "the display to start again")


@pytest.mark.slow
def test_a_display_that_cannot_be_reached_stays_paired(board, hosts, monkeypatch):
    monkeypatch.setattr(flow, "CONFIRM_SECONDS", 0)
    hosts.clear()
    said = pair(board, "--wifi", "--ssid=Simulated", input=PASSWORD, code=1)
    assert "paired, but cannot be reached" in said and "same network" in said
    hosts["127.0.0.1"] = board.air.router
    with a_relay_reaches(board, "wifi"):
        pass


@pytest.mark.slow
def test_without_an_adapter_the_board_is_not_touched(bluez, board):
    bluez.has_adapter = False
    assert "No Bluetooth adapters found" in pair(board, "--ble", code=1)
    assert board.serial.received == 0


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it would use the real adapter")
def test_without_a_bluetooth_service_it_says_so():
    assert "Bluetooth service is not running" in sidelight("pair", "--ble", code=1).output


@pytest.mark.slow
def test_an_empty_board_is_sent_to_flash(home):
    with simulated(root=home / "board", over_socket=True) as board:
        board.wait_until(lambda: board.chip.in_repl)
        assert "Run `sidelight flash` first" in pair(board, "--wifi", code=1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Give one of"),
        (["--wifi", "--ble"], "Give one of"),
        (["--ble", "--ssid=home"], "go with --wifi"),
        (["--wifi", "--display=desk"], "goes with --forget"),
        (["--wifi", "--address=http://display.invalid/"], "HOST or HOST:PORT"),
        (["--wifi", "--address=display.invalid:port"], "HOST or HOST:PORT"),
    ],
)
def test_flags_that_do_not_fit(arguments, words):
    assert words in sidelight("pair", *arguments, code=2).output


def test_refusals_before_any_port_is_opened():
    assert "1 to 32 bytes" in sidelight("pair", "--wifi", "--ssid", "é" * 17, code=1).output
    assert "no display desk" in sidelight("pair", "--forget", "--display=desk", code=1).output
    assert "No board is plugged in" in sidelight("pair", "--wifi", code=1).output


def test_the_key_file_is_read_as_an_editor_leaves_it_and_never_overwritten_unread():
    pairing, displays = Pairing("ab", "ble", "00" * 32), [DisplaySettings(id="ab", radio="ble")]
    save_key(pairing)
    clean = keys_path().read_bytes()
    keys_path().write_bytes(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n\r\n"))
    assert paired_displays(displays) == [pairing]
    for content, words in [(b'{"version": 2}', "newer Sidelight"), (clean[:-9], "damaged")]:
        keys_path().write_bytes(content)
        with pytest.raises(UserError, match=words):
            save_key(pairing)
        assert keys_path().read_bytes() == content
