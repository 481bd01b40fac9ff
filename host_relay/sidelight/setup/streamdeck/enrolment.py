"""Letting a Stream Deck answer. That takes both this command and a hold on the deck."""

import json
import secrets
from contextlib import closing

from sidelight.api.client import RelayClient, find_relay
from sidelight.control.enrolment import enrol, enrolled_devices, revoke
from sidelight.errors import UserError
from sidelight.frontends.streamdeck.protocol import KIND, PATH
from sidelight.setup.streamdeck.scripts import relay_file


def connect() -> RelayClient:
    """With the Stream Deck's own token."""
    if not find_relay():
        raise UserError("No relay is running. Run `sidelight`, or `sidelight service install`.")
    try:
        published = json.loads(relay_file().read_bytes())
    except FileNotFoundError as error:
        raise UserError("The relay that is running is an older Sidelight. Restart it.") from error
    return RelayClient(published["url"], published["token"], published["socket"])


def enrol_by_hold(relay: RelayClient) -> str:
    """Return the name of the deck."""
    secret = secrets.token_hex(16)
    with closing(relay.stream(f"{PATH}/invitations", {"secret": secret})) as progress:
        for step in progress:
            if deck := step["deck"]:
                enrol(KIND, deck["id"], deck["name"], secret)
                return str(deck["name"])
            if step["answered"]:
                raise UserError("It was not confirmed on the deck. Nothing was enrolled.")
    raise UserError("The relay has stopped. Nothing was enrolled.")


def forget_all() -> list[str]:
    """Return their names."""
    decks = [device for device in enrolled_devices() if device.kind == KIND]
    return [deck.name for deck in decks if revoke(KIND, deck.id)]
