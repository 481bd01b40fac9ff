"""Finding a display on the network, and finding it again."""

import asyncio
import socket

import pytest

from sidelight.errors import UserError
from sidelight.links import secure_link
from sidelight.links.dial import dial
from sidelight.links.pairings import Pairing, paired_displays
from sidelight.settings.store import load_settings, update_settings
from tests.support.radio import links_of, wait_for_new_call, why_absent
from tests.support.simulated import running_relay, simulated


def last_address():
    return paired_displays(load_settings().displays.values())[0].last_address


@pytest.mark.slow
def test_its_name_finds_a_new_address_and_the_last_serves_without_a_name(hosts):
    with simulated(link="wifi", remembered="desk") as board:
        router, name = board.air.router, f"sidelight-{board.pairing.id}.local"
        update_settings({("displays", "desk", "address"): None})
        with running_relay() as relay:
            board.wait_until(lambda: f"{name}: the name is not known" in why_absent(relay))
            hosts[name] = router
            board.wait_for_view()
            first = last_address()
            wait_for_new_call(board, router.give_new_address)
            assert last_address() == router.address != first
        hosts.clear()
        call = board.wire.hello["call"]
        with running_relay():
            board.wait_until(lambda: board.wire.hello["call"] != call and board.view)


@pytest.mark.slow
def test_it_heals_after_the_router_restarts():
    with running_relay() as relay, simulated(relay=relay, link="wifi") as board:
        board.wait_for_view()
        board.air.router.switch(False)
        board.wait_until(lambda: not links_of(relay), "the relay to notice")
        wait_for_new_call(board, lambda: board.air.router.switch(True))
        assert board.chip.boots == 1


@pytest.mark.slow
def test_a_display_tries_its_network_less_and_less_often():
    attempts = set()
    with simulated(link="wifi", speed=50) as board:
        board.air.router.switch(False)
        station = board.wait_until(lambda: board.air.station)

        def note():
            attempts.add(board.now)
            try_to_join()

        try_to_join, station.try_to_join = station.try_to_join, note
        board.wait_until(lambda: len(attempts) >= 5)
    times = sorted(attempts)
    assert times[4] - times[3] == pytest.approx(32, abs=1)


async def test_something_else_at_its_address_is_left_in_time(monkeypatch):
    monkeypatch.setattr(secure_link, "_HANDSHAKE_SECONDS", 0.3)

    async def complaint(port):
        with pytest.raises(OSError) as raised:
            async with dial(Pairing("ab", "wifi", "00" * 32, f"127.0.0.1:{port}")):
                pass
        return str(raised.value)

    async def babble(reader, writer):
        writer.write(b"x" * 1_000_000)
        await asyncio.gather(reader.read(), return_exceptions=True)
        writer.close()

    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "does not answer" in await complaint(silent.getsockname()[1])
    async with await asyncio.start_server(babble, "127.0.0.1", 0) as server:
        assert "does not answer" in await complaint(server.sockets[0].getsockname()[1])
    assert "Port out of range" in await complaint(70_000)


@pytest.mark.parametrize(
    ("display_id", "address"), [("53494d000001", "display.invalid:7447"), ("a0b1c2d3e4f5", None)]
)
def test_only_a_simulator_can_be_attached_as_one(display_id, address):
    pairing = {"id": display_id, "radio": "wifi", "key": "00" * 32, "address": address}
    with running_relay() as relay, simulated() as board, pytest.raises(UserError, match="radio"):
        next(relay.stream("/v1/simulators", {"port": board.port, "pairing": pairing}))
