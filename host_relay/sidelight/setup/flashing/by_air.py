"""`sidelight flash --display`: updating a running display through the relay, over any link."""

import base64
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import click
import msgspec

from sidelight.api import published
from sidelight.api.client import RelayGone, find_relay
from sidelight.boards.bundle import firmware_identity
from sidelight.boards.catalogue import find_board
from sidelight.boards.tracebacks import NameRestorer
from sidelight.errors import UserError
from sidelight.frontends.board.connection import Hello
from sidelight.relay.app import Options, run_relay
from sidelight.relay.background import in_background
from sidelight.setup.displays import display_called
from sidelight.setup.flashing.slots import NO_ROOM, fill_spare, is_full
from sidelight.setup.terminal import printable

AWAY_SECONDS = 60.0
RESTART_SECONDS = 200.0  # main.py's watchdog, and then the old version's start

_RETRY_SECONDS = 0.2
_PIECE_BYTES = 768
_MOST_FILES = 1000


class _Answer(msgspec.Struct):
    hello: Hello
    error: Any
    result: Any


class _Updater:
    """A display's updater. A step is repeated until it is answered, across any restart."""

    hello: Hello  # of the firmware that answered last

    def __init__(self, name: str, display_id: str) -> None:
        self._name, self._id = name, display_id
        self.if_lost = (
            "Check that it has power and is paired (`sidelight doctor`), or update it over USB."
        )

    def ask(self, *step: str | int, restarting: bool = False) -> Any:
        deadline = time.monotonic() + (RESTART_SECONDS if restarting else AWAY_SECONDS)
        body = {"display": self._id, "step": step, "cover": not restarting}
        while not (answer := self._ask_once(body)):
            if time.monotonic() > deadline:
                raise UserError(f"{self._name} does not answer. {self.if_lost}")
            time.sleep(_RETRY_SECONDS)
        if answer.error:
            said = NameRestorer(answer.hello.firmware.build).restore(printable(str(answer.error)))
            advice = "It keeps its version. Run the command again, or update it over USB."
            raise UserError(NO_ROOM if is_full(said) else f"{self._name} reported {said}. {advice}")
        self.hello = answer.hello
        return answer.result

    def digests(self, spare: bool) -> dict[str, str]:
        found: dict[str, str] = {}
        for _ in range(_MOST_FILES):
            page = self.ask("list", int(spare), len(found))
            if not page:
                return found
            found |= page
        raise UserError(f"{self._name} lists files without end. Update it over USB.")

    def write(self, name: str, content: bytes, sent: Callable[[int], None]) -> None:
        for at in range(0, len(content) or 1, _PIECE_BYTES):
            piece = content[at : at + _PIECE_BYTES]
            self.ask("write", name, at, base64.b64encode(piece).decode())
            sent(len(piece))

    def copy(self, name: str) -> None:
        self.ask("copy", name)

    def remove(self, name: str) -> None:
        self.ask("remove", name)

    def _ask_once(self, body: dict[str, object]) -> _Answer | None:
        try:
            relay = find_relay()  # anew, since the service restarts just after an upgrade
            answer = relay and relay.post("/v1/updates", body)
        except RelayGone:
            return None
        return msgspec.convert(answer, _Answer) if answer else None


def update(typed_name: str, optimise: bool = True) -> None:
    name, display = display_called(typed_name)
    if not display.id:
        raise UserError(f"{name} has not been set up. Run `sidelight flash` over USB.")
    updater = _Updater(name, display.id)
    with _some_relay():
        click.echo(f"Looking for {name}")
        if updater.ask("begin"):
            click.echo("It is trying out an earlier update. Waiting for it to go back.")
            _wait_out_trial(updater)
        board = find_board(updater.hello.board)
        old, new = updater.hello.firmware, firmware_identity(board)
        updater.if_lost = "It keeps its version, and the same command goes on from here."
        if not fill_spare(updater, board, optimise):
            return
        updater.if_lost = (
            "A new version that does not reach the relay in two minutes gives way to the old one. "
            "`sidelight doctor` shows which it runs."
        )
        updater.ask("try")
        click.echo("Restarting it. If the new version fails, the old one returns in two minutes.")
        # Both steps restart the board, so the answer comes from what runs afterwards.
        updater.ask("restart", restarting=True)
        if updater.hello.firmware.build == new["build"]:
            updater.ask("keep", restarting=True)
        if updater.hello.firmware.build != new["build"]:
            raise UserError(
                f"The new version failed to start, lost power or did not reach the relay, so "
                f"{name} is back on {old.version} ({old.build}). If this repeats, "
                "`sidelight flash` over USB shows the cause."
            )
    click.echo(f"{name} now runs {new['version']} ({new['build']}).")


def _wait_out_trial(updater: _Updater) -> None:
    deadline = time.monotonic() + RESTART_SECONDS
    while updater.ask("begin", restarting=True):
        if time.monotonic() > deadline:
            raise UserError("It has not gone back. Switch it off and on, and run this again.")
        time.sleep(1)


@contextmanager
def _some_relay() -> Iterator[None]:
    if published.is_running():
        yield
    else:
        with in_background(partial(run_relay, Options())):
            yield
