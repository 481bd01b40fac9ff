"""`sidelight pair`, step by step."""

import asyncio
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click
from msgspec.structs import replace

from sidelight.api import published
from sidelight.boards.catalogue import find_board
from sidelight.errors import UserError
from sidelight.links import pairings
from sidelight.links.dial import dial
from sidelight.links.pairings import BOARD_FILE, Pairing, RadioName
from sidelight.settings.store import load_settings, update_settings
from sidelight.setup.displays import display_called, display_with_id
from sidelight.setup.flashing.by_cable import check_stored_files, installed_board
from sidelight.setup.flashing.remember import name_for, remember
from sidelight.setup.flashing.repl import Repl, open_repl
from sidelight.setup.flashing.usb import Plug, choose_port
from sidelight.setup.pairing.network import choose_network, join
from sidelight.setup.terminal import printable

CONFIRM_SECONDS = 45.0
_READ_ID = "import binascii, machine\nprint(binascii.hexlify(machine.unique_id()).decode())"
_RADIOS = {"wifi": "WiFi", "ble": "Bluetooth"}
_ADVICE = {
    "wifi": "Is this computer on the same network? Guest networks and VPNs keep devices apart, and "
    "macOS asks whether a program may use the local network.",
    "ble": "Keep the display within a few metres of this computer.",
}


def pair(
    radio: RadioName, port: str | None, yes: bool, ssid: str | None, address: str | None
) -> None:
    # What can be refused is refused before a port is touched.
    load_settings()
    pairings.check_keys()
    if radio == "ble":
        _check_bluetooth()
    with ExitStack() as after_the_check:
        plug = Plug(choose_port(port, yes), after_the_check)
        with _prompt(plug) as (repl, display_id):
            if not (board_id := installed_board(repl)):
                raise UserError("Sidelight is not on this board. Run `sidelight flash` first.")
            check_stored_files(repl)
            board = find_board(board_id)
            name, old = name_for(display_id, board, None), display_with_id(display_id)[1]
            if old and old.radio == radio:
                address = address or old.address
            pairing = Pairing(display_id, radio, secrets.token_hex(32), address)
            credentials: tuple[str, ...] = ()
            if radio == "wifi":
                network = choose_network(repl, ssid)
                pairing = replace(pairing, last_address=join(repl, network, pairing.name))
                credentials = (network.ssid, network.password)
            _store_on_board(repl, pairings.board_file(pairing, *credentials))
            # A running relay gets the key only after the check, or it would take the link away.
            after_the_check.callback(pairings.save_key, pairing)
            pairings.forget_key(display_id)
            remember(name, display_id, board, plug, {"radio": radio, "address": address})
        click.echo(f"Reaching {name} over {_RADIOS[radio]}")
        try:
            asyncio.run(_confirm(pairing))
        except OSError as error:
            raise UserError(
                f"{name} is paired, but cannot be reached: {error}.\n{_ADVICE[radio]} The relay "
                "will keep trying."
            ) from error
    click.echo(f"{name} answers over {_RADIOS[radio]}. Move it to any USB power supply.")
    if not published.is_running():
        click.echo("Run `sidelight` to see your agents on it.")


def forget_plugged_in(port: str | None, yes: bool) -> None:
    load_settings()
    with ExitStack() as loans, _prompt(Plug(choose_port(port, yes), loans)) as (repl, display_id):
        there = [
            path for path in (BOARD_FILE, BOARD_FILE + ".new") if repl.start_of(path) is not None
        ]
        for path in there:
            repl.remove(path)
        was_known = _forget_here(display_id)
    name = display_with_id(display_id)[0] or "The display"
    if there or was_known:
        click.echo(f"{name} has no key or network now, and works over USB only.")
    else:
        click.echo(f"{name} was not paired.")


def forget_by_name(typed_name: str) -> None:
    """For a display that is lost or broken."""
    name, display = display_called(typed_name)
    if not display.id or not _forget_here(display.id):
        click.echo(f"{name} was not paired.")
        return
    click.echo(f"This computer has dropped the key of {name}.")
    if display.radio == "wifi":
        click.echo("The display still has the WiFi password. `pair --forget` over USB erases it.")


def _forget_here(display_id: str) -> bool:
    had_key = pairings.forget_key(display_id)
    name, display = display_with_id(display_id)
    if name and display and display.radio:
        update_settings({("displays", name, key): None for key in ("radio", "address")})
        return True
    return had_key


@contextmanager
def _prompt(plug: Plug) -> Iterator[tuple[Repl, str]]:
    """Gives the board's id too."""
    with open_repl(plug.port) as repl:
        if repl is None:
            raise UserError(f"No MicroPython answers on {plug.port}. Run `sidelight flash` first.")
        try:
            yield repl, printable(repl.run(_READ_ID)).strip()
        finally:
            repl.restart()  # only a hard reset takes back the memory of WiFi


def _store_on_board(repl: Repl, content: bytes) -> None:
    draft = BOARD_FILE + ".new"
    repl.write(draft, content)
    if repl.start_of(draft) != content:
        repl.remove(draft)
        raise UserError("The key arrived damaged. Nothing was changed; try another cable.")
    repl.rename(draft, BOARD_FILE)


def _check_bluetooth() -> None:
    from sidelight.links.ble_link import check_adapter

    try:
        asyncio.run(check_adapter())
    except OSError as error:
        said = str(error)
        fix = "Nothing was changed. Turn Bluetooth on, or pair with --wifi."
        raise UserError(f"{said[0].upper()}{said[1:]}. {fix}") from error


async def _confirm(pairing: Pairing) -> None:
    """Return once the restarted display has proved the key."""
    give_up_at = time.monotonic() + CONFIRM_SECONDS
    while True:
        try:
            async with dial(pairing):
                return
        except OSError:
            if time.monotonic() > give_up_at:
                raise
            await asyncio.sleep(0.5)
