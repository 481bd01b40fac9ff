"""sidelight go"""

import time

import click

from sidelight.api.client import find_relay
from sidelight.cli.status_source import Json, fetch_state, pick
from sidelight.errors import UserError


@click.command()
@click.argument("session", required=False)
def command(session: str | None) -> None:
    """Bring a session's terminal to the front.

    SESSION is the start of its id, or its project, branch, folder or title. By default it is
    the one that has needed you longest, or else the newest unread.
    """
    if session is not None and not session.strip():
        raise click.BadParameter("it is empty.", param_hint="SESSION")
    sessions = fetch_state(everything=False)["sessions"]
    found = pick(sessions, session) if session else most_pressing(sessions)
    if found is None:
        raise UserError(
            f"No running session matches {session!r}. `sidelight status` lists them."
            if session
            else "No session needs you, and none is unread."
        )
    if relay := find_relay():
        receipt = relay.post("/v1/actions", {"kind": "go", "session": found["id"]})
        ok, text = receipt["taken"], receipt["text"]
    else:
        ok, text = _go_without_relay(found)
    if not ok:
        raise UserError(text)
    click.echo(text)


def most_pressing(sessions: list[Json]) -> Json | None:
    sessions = [session for session in sessions if not session["stale_since"]]  # out of reach
    if waiting := [session for session in sessions if session["state"] == "needs_you"]:
        return min(waiting, key=lambda session: session["since"])
    # One whose process has gone has no terminal, and would hide the others.
    unread = [session for session in sessions if session.get("unread")]
    return max(
        unread,
        key=lambda session: (bool(session["terminal"] or session["machine"]), session["since"]),
        default=None,
    )


def _go_without_relay(found: Json) -> tuple[bool, str]:
    from sidelight.control.terminals import go
    from sidelight.live.once import read_fleet
    from sidelight.settings.store import load_settings

    sessions = read_fleet(load_settings(), time.time(), everything=False).sessions
    if not (session := sessions.get(f"{found['client']}:{found['id']}")):
        return False, "It has ended."
    visit = go(session)
    return visit.ok, visit.text
