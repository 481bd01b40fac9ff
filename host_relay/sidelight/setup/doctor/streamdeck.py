"""Checks of the Stream Deck plugin, where it is in use."""

from collections.abc import Iterator

from sidelight.content import words
from sidelight.frontends.streamdeck.protocol import KIND
from sidelight.setup import streamdeck
from sidelight.setup.doctor.finding import Finding
from sidelight.setup.doctor.relay import Health
from sidelight.setup.streamdeck.scripts import is_current

_CHECK = "stream deck"


def check_stream_deck(health: Health | None) -> Iterator[Finding]:
    folders = [folder for _, folder in streamdeck.installed()]
    seen = (health or {}).get(KIND, {"plugins": 0, "decks": []})
    for folder in folders:
        if not is_current(folder):
            fix = "Run `sidelight streamdeck install`, and restart the deck's app."
            yield Finding(_CHECK, "warn", "Its plugin is from another Sidelight", fix, str(folder))
    if folders and not health:
        yield Finding(_CHECK, "note", "Its plugin is installed, and waits for a relay")
    elif folders and not seen["plugins"]:
        fix = "Start or restart the deck's app. OpenDeck needs Node 20 or later."
        yield Finding(_CHECK, "warn", "Its plugin has not connected", fix)
    elif seen["plugins"] and not seen["decks"]:
        yield Finding(_CHECK, "note", "Its app has no deck plugged in")
    for deck in seen["decks"]:
        if deck["keys"]:
            may = "can answer" if deck["can_answer"] else "only watches"
            summary = f"{deck['model']}: {words.count(deck['keys'], 'key')} in view; {may}"
            yield Finding(_CHECK, "ok", summary)
        else:
            fix = "In its app, choose the Sidelight profile or place some of Sidelight's keys."
            yield Finding(_CHECK, "note", f"{deck['model']}: none of our keys is in view", fix)
