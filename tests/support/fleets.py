"""A fleet fed with events by hand."""

from sidelight.fleet import events as ev
from sidelight.fleet.reducer import Fleet

KEY = "client:s"
MAKE = ev.ToolUse("Bash", "run", "make")


def fleet_after(events, price=lambda model, tokens, *_: tokens.total / 100):
    fleet = Fleet(price)
    for key in dict.fromkeys([KEY, *(event.session for event in events)]):
        fleet.apply(ev.SessionSeen(key, 0, key, "client", "Client"))
        fleet.apply(ev.FilesRead(key, 0))
    for event in events:
        fleet.apply(event)
    return fleet
