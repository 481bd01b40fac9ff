"""A session's events, boiled down to what cutting it into tasks needs."""

from collections.abc import Iterable

from msgspec import Struct, field

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Billing, Ending, Tokens
from sidelight.history.calls import CallFacts

_LONGEST_TITLE = 200


class Prompt(Struct, gc=False):
    at: float
    id: str
    title: str


class TurnEnd(Struct, gc=False):
    at: float
    ending: Ending


class Charge(Struct, gc=False):
    at: float
    agent: str
    model: str
    tokens: Tokens
    billing: Billing | None


class Activity(Struct):
    project: str | None = None
    cwd: str | None = None
    branches: list[tuple[float, str]] = field(default_factory=list)
    efforts: list[tuple[float, str]] = field(default_factory=list)
    copied_until: float = float("-inf")  # what came before is another session's
    prompts: dict[str, Prompt] = field(default_factory=dict)
    ends: list[TurnEnd] = field(default_factory=list)  # of the main thread
    exits: list[float] = field(default_factory=list)
    calls: dict[str, CallFacts] = field(default_factory=dict)
    charges: dict[str, Charge] = field(default_factory=dict)


def activity_of(events: Iterable[ev.Event]) -> Activity:
    """Events may repeat, and come in any order but for a call's start and end."""
    found = Activity()
    guesses: dict[tuple[float, str], str] = {}
    for event in events:
        match event:
            case ev.Active() | ev.ContextFilled() | ev.Said():  # most events: try no other case
                pass
            case ev.Spent():
                known = found.charges.get(event.id)
                if not known or event.tokens.output > known.tokens.output:
                    charge = Charge(event.at, event.agent, event.model, event.tokens, event.billing)
                    found.charges[event.id] = charge
            case ev.CallStarted() if event.id not in found.calls:
                if event.guessed:
                    guesses[event.at, event.use.target] = event.id
                elif guesses:
                    found.calls.pop(guesses.pop((event.at, event.use.target), ""), None)
                found.calls[event.id] = CallFacts.of(event)
            case ev.CallEnded() if call := found.calls.get(event.id):
                call.end(event, found.cwd)
            case ev.RequestClosed() if call := found.calls.get(event.id):
                call.allowed = event.at
            case ev.Finished() if event.agent == MAIN:
                found.ends.append(TurnEnd(event.at, event.ending))
            case ev.MayHaveFinished() if event.agent == MAIN:
                found.ends.append(TurnEnd(event.at, "stop"))
            case ev.Prompted():
                title = event.text.first_line[:_LONGEST_TITLE]
                found.prompts.setdefault(event.id, Prompt(event.at, event.id, title))
            case ev.SessionSeen():
                found.project, found.cwd = event.project or found.project, event.cwd or found.cwd
                found.branches += [(event.at, event.branch)] if event.branch else []
            case ev.AgentSeen() if event.effort and event.agent == MAIN:
                found.efforts.append((event.at, event.effort))
            case ev.Inherited():
                found.copied_until = max(found.copied_until, event.at)
                # A fork gives the prompts that it copies the id of its own first.
                found.prompts = {id: p for id, p in found.prompts.items() if p.at > event.at}
            case ev.Exited():
                found.exits.append(event.at)
    return found
