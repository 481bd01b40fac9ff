"""Getting the fleet's JSON for a command: from the relay, or else from the files."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from sidelight.api.client import RelayClient, RelayGone, find_relay
from sidelight.errors import UserError

if TYPE_CHECKING:
    from sidelight.fleet.reducer import Fleet

Json = dict[str, Any]

_MOST_OFFERED = 10
_PATIENCE_SECONDS = 4  # a relay that is still loading answers in two
_SILENT_RELAY = "The relay does not answer, so this is from the files alone."


def fetch_state(everything: bool) -> Json:
    relay = find_relay()
    live = _from_relay(relay, "/v1/state?all" if everything else "/v1/state")
    if live and not everything:
        return live
    from sidelight.api.state import state_json

    stored = state_json(_from_files(everything), time.time(), everything)
    return _merged(live, stored) if live else _noting_silence(stored, relay)


def follow_state(everything: bool) -> Iterator[Json]:
    """Each new state, for ever, moving between relay and files as the relay comes and goes."""
    last = fetch_state(everything) if everything else None
    shown = None
    for state in _states():
        last = _merged(state, last) if everything and last else state
        if last != shown:
            yield (shown := last)


def fetch_session(wanted: str) -> Json:
    """Looks in the whole history only if no recent session answers to the name."""
    relay = find_relay()
    live = _from_relay(relay, "/v1/state?all")
    found = pick(live["sessions"], wanted) if live else None
    if found and (detail := _from_relay(relay, f"/v1/sessions/{quote(found['id'], safe='')}")):
        return detail
    from sidelight.api.state import session_json, state_json

    for everything in (False, True):
        fleet, now = _from_files(everything), time.time()
        if found := pick(state_json(fleet, now, everything=True)["sessions"], wanted):
            return session_json(
                next(s for s in fleet.sessions.values() if s.id == found["id"]), now
            )
    raise UserError(f"No session has {wanted!r} in its names. `status --all` lists them all.")


def pick(sessions: list[Json], wanted: str) -> Json | None:
    """By its id, project, branch, folder or title."""
    from sidelight.content.find import find

    found = find(sessions, wanted, lambda session: session)
    if len(found) > 1:
        from sidelight.content.text import cut

        rows = (
            cut(" ".join(session[name] or "" for name in ("id", "project", "title")), 76)
            for session in found[:_MOST_OFFERED]
        )
        raise UserError(
            "\n  ".join([f"{len(found)} sessions match {wanted!r}. Give an id:", *rows])
        )
    return found[0] if found else None


def _from_relay(relay: RelayClient | None, path: str) -> Json | None:
    with suppress(RelayGone):
        return relay.get(path, _PATIENCE_SECONDS) if relay else None
    return None


def _noting_silence(state: Json, relay: RelayClient | None) -> Json:
    """For a state read from the files."""
    return {**state, "warnings": [_SILENT_RELAY, *state["warnings"]]} if relay else state


def _from_files(everything: bool) -> "Fleet":
    from sidelight.live.once import read_fleet
    from sidelight.settings.store import load_settings

    return read_fleet(load_settings(), time.time(), everything)


def _states() -> Iterator[Json]:
    while True:
        if relay := find_relay():
            with suppress(RelayGone):
                yield relay.get("/v1/state", _PATIENCE_SECONDS)
                yield from relay.stream("/v1/events")
        from sidelight.api.state import state_json
        from sidelight.live.once import watch_fleet
        from sidelight.settings.store import load_settings

        for turn, fleet in enumerate(watch_fleet(load_settings())):
            if turn and find_relay():
                break
            yield _noting_silence(state_json(fleet, time.time()), relay and find_relay())


def _merged(live: Json, older: Json) -> Json:
    """What the relay knows, then the sessions that it no longer holds."""

    def key(session: Json) -> tuple[str, ...]:
        return session["client"], session["id"]

    held = set(map(key, live["sessions"]))
    rest = [session for session in older["sessions"] if key(session) not in held]
    return {**live, "sessions": [*live["sessions"], *rest]}
