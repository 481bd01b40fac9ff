"""What the terminal view asks the relay for, and what comes back. Neither is public."""

from msgspec import Struct

from sidelight.content.actions import Choice
from sidelight.content.agents import AgentTree
from sidelight.content.deck import Deck
from sidelight.content.notices import Toast
from sidelight.content.session import Overview


class DeckQuery(Struct, frozen=True):
    filter: str | None = None
    search: str = ""


class DeckView(Struct):
    deck: Deck
    choices: dict[str, list[Choice]]  # by session
    loading: bool


class Told(Struct, frozen=True):
    toast: Toast
    rings: bool


class SessionView(Struct):
    overview: Overview
    tree: AgentTree
