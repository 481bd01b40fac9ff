"""Unmodified bleak, through the BlueZ stand-in, to the firmware."""

import asyncio
from functools import partial

import pytest
from bleak import BleakClient, BleakScanner
from bleak.exc import BleakError

from sidelight.boards.catalogue import any_size_board
from sidelight.links import ble_link
from sidelight.links.dial import dial
from tests.support.radio import links_of, wait_for_new_call, why_absent
from tests.support.relay import sidelight
from tests.support.simulated import running_relay, simulated

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("mtu", [23, 185])
def test_long_views_in_any_script_arrive_whole(bluez, mtu):
    bluez.mtu, sizes = mtu, set()
    with simulated(any_size_board(480, 480, "lcd", False), scene="scripts", link="ble") as board:
        board.air.listeners.append(lambda data, from_board, _: sizes.add((from_board, len(data))))
        board.settle()
        assert len(str(board.wait_for_view()).encode()) > 600
    assert max(size for _, size in sizes) == mtu - 3
    assert {(True, mtu - 3), (False, mtu - 3)} <= sizes


def test_a_connection_that_hangs_is_given_up_and_delays_no_other_display(bluez, monkeypatch):
    monkeypatch.setattr(ble_link, "CONNECT_SECONDS", 1.0)
    bluez.hangs_on.add("StartNotify")
    with (
        running_relay() as relay,
        simulated(relay=relay, link="ble") as board,
        simulated(relay=relay, link="wifi") as other,
    ):
        other.wait_for_view()
        board.wait_until(lambda: "connecting takes too long" in why_absent(relay))
        assert links_of(relay) == ["wifi"]
        monkeypatch.setattr(ble_link, "CONNECT_SECONDS", 15.0)
        bluez.hangs_on.clear()
        board.wait_for_view()


def test_a_false_start_costs_nothing(bluez):
    async def first_words(pairing):
        async with dial(pairing) as link:
            return await link.read()

    bluez.false_starts = 2
    with simulated(link="ble") as board:
        board.wait_until(lambda: board.usb.hello)
        assert asyncio.run(first_words(board.pairing)).startswith(b"\n#H")
    assert bluez.false_starts == 0


async def test_giving_up_at_any_moment_leaves_the_adapter_usable(bluez):
    async def attempt():
        async with dial(board.pairing):
            pass

    with simulated(link="ble") as board:
        board.wait_until(lambda: board.usb.hello)
        for method in ("StartDiscovery", "StopDiscovery", "Connect", "StartNotify", "Disconnect"):
            task, loop = asyncio.create_task(attempt()), asyncio.get_running_loop()
            bluez.on_call = {method: partial(loop.call_soon_threadsafe, task.cancel)}
            await asyncio.wait([task])
            assert task.cancelled()
            bluez.on_call = {}
            assert not bluez.scanners and not board.air.nimble.centrals
            await attempt()


async def test_even_a_hang_in_giving_up_ends(bluez, monkeypatch):
    monkeypatch.setattr(ble_link, "CONNECT_SECONDS", 0.5)
    monkeypatch.setattr(ble_link, "HANG_UP_SECONDS", 0.5)
    bluez.hangs_on |= {"Connect", "Disconnect"}
    with simulated(link="ble") as board:
        board.wait_until(lambda: board.usb.hello)
        with pytest.raises(OSError, match="connecting takes too long"):
            async with dial(board.pairing):
                pass


def test_sim_cannot_join_a_running_relay(bluez):
    with running_relay():
        done = sidelight("sim", "--link=ble", "--headless")
    assert done.returncode == 1 and "add --demo" in done.stderr


def test_two_displays_share_the_adapter(bluez):
    with (
        running_relay() as relay,
        simulated(relay=relay, link="ble") as one,
        simulated("t-display", relay=relay, link="ble") as other,
    ):
        one.wait_for_view()
        other.wait_for_view()
        assert links_of(relay) == ["ble", "ble"]


@pytest.mark.parametrize(
    ("trouble", "words"),
    [({"powered": False}, "Turn on Bluetooth"), ({"has_adapter": False}, "No Bluetooth adapters")],
)
def test_the_adapter_may_go_and_come_back(bluez, trouble, words):
    with running_relay() as relay, simulated(relay=relay, link="ble") as board:
        board.wait_for_view()
        vars(bluez).update(trouble)
        board.wait_until(lambda: words in why_absent(relay))
        wait_for_new_call(board, lambda: vars(bluez).update(powered=True, has_adapter=True))


def test_a_stale_bond_is_recognised(bluez):
    bluez.bonded = True
    with running_relay() as relay, simulated(relay=relay, link="ble") as board:
        advice = f"Remove {board.pairing.name} from this computer's Bluetooth settings"
        board.wait_until(lambda: advice in why_absent(relay))
        bluez.bonded = False
        board.wait_for_view()


def test_the_stand_in_refuses_a_write_over_the_mtu(bluez):
    async def write(name):
        device = await BleakScanner.find_device_by_name(name, 60)
        async with BleakClient(device) as client:
            await client.write_gatt_char(ble_link.TO_BOARD, bytes(20), response=False)
            with pytest.raises(BleakError, match="Failed to initiate write"):
                await client.write_gatt_char(ble_link.TO_BOARD, bytes(21), response=False)

    bluez.mtu = 23
    with simulated(link="ble") as board:
        asyncio.run(write(board.pairing.name))
