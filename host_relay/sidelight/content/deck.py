"""The deck: every session, most urgent first."""

from collections import Counter

from msgspec import Struct

from sidelight.content import words
from sidelight.content.doing import session_doing
from sidelight.content.names import Name, session_names
from sidelight.content.order import by_urgency, is_listed, is_read
from sidelight.content.parts import Elapsed, Empty, Link, Phrase, Screen
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import LIVE, is_reachable, session_state
from sidelight.content.text import one_line
from sidelight.content.usage import LimitGauge, fullest_limits, today_cost
from sidelight.fleet.model import Session, State

# Label, states, and what to say when there are none. "ended" has what has left the deck too.
FILTERS: dict[str | None, tuple[str, set[State], str]] = {
    None: ("All", set(State), "No sessions"),
    "live": ("Live", {State.NEEDS_YOU, State.WORKING}, "Nothing is running"),
    "idle": ("Idle", {State.DONE, State.IDLE, State.UNKNOWN}, "Nothing is idle"),
    "ended": ("Ended", {State.ENDED}, "Nothing has ended"),
    "problems": ("Problems", {State.FAILED, State.REFUSED}, "No problems"),
}
_EVENTS = (State.FAILED, State.REFUSED, State.DONE, State.ENDED)  # the other states last


class SessionRow(Struct, kw_only=True):
    key: str
    id: str  # the client's own
    number: int  # small and stable
    state: str
    name: Name
    client: str  # empty unless the deck has sessions of several clients
    doing: Phrase
    time: Elapsed  # in its state, or that its request has waited
    model: str  # else the client's name
    cost: str  # empty until it is known
    asks: bool  # `doing` is a question for the user
    unread: bool
    recedes: bool  # it has been read, so draw it quietly
    muted: bool
    reachable: bool  # it may have a terminal to go to
    requests: int
    link: Link  # to its request if it needs you, else to the session


class Headline(Struct):
    state: str  # for its colour and mark
    text: str  # "1 needs you"
    rest: list[str]  # "2 working", "1 done"
    counts: dict[str, int]  # by state, most urgent first; what has been read counts as idle


class Filter(Struct):
    id: str | None
    label: str
    count: int


class Deck(Screen):
    headline: Headline  # of all sessions, whatever the filter
    total: int
    rows: list[SessionRow]
    filter: str | None
    filters: list[Filter]
    empty: Empty | None  # when there are no rows
    warning: str  # show it whether or not there are rows
    limits: list[LimitGauge]  # the fullest account's first
    today: str  # its cost; empty until something has been spent


def deck(snapshot: Snapshot, filter: str | None = None, with_rows: bool = True) -> Deck:
    """A front end that shows a few rows at a time can ask `deck_page` for just those."""
    filter = filter if filter in FILTERS else None
    choices = filters(snapshot)
    total = next(choice.count for choice in choices if choice.id == filter)
    return Deck(
        headline=headline(snapshot),
        total=total,
        rows=deck_page(snapshot, filter, 0, total) if with_rows else [],
        filter=filter,
        filters=choices,
        empty=None if total else why_empty(snapshot, filter),
        warning=warning(snapshot),
        limits=fullest_limits(snapshot),
        today=today_cost(snapshot),
    )


def deck_page(snapshot: Snapshot, filter: str | None, index: int, size: int) -> list[SessionRow]:
    """Working sessions give way if something unread would miss the first page."""
    sessions = by_urgency(filtered(snapshot, filter))
    if any(map(_is_news, sessions[size:])):
        sessions.sort(key=lambda it: not (_is_news(it) or session_state(it) == State.NEEDS_YOU))
    names = session_names(snapshot)
    listed = filtered(snapshot, None) if filter else ()
    is_mixed = len({session.client for session in (*listed, *sessions)}) > 1
    shown = sessions[index * size :][:size]
    return [_row(snapshot, session, names[session.key], is_mixed) for session in shown]


def headline(snapshot: Snapshot) -> Headline:
    states = Counter(
        State.IDLE if is_read(session) else session_state(session)
        for session in filtered(snapshot, None)
    )
    counts = {state.value: states[state] for state in State}
    parts = {state: words.tally(n, state) for state, n in counts.items() if n and state != "ended"}
    lead = next((state for state in parts if state != "idle"), None)
    if lead is None:
        quiet = "All quiet" if states else why_empty(snapshot, None).title
        return Headline("idle", quiet, list(parts.values()), counts)
    return Headline(lead, parts.pop(lead), list(parts.values()), counts)


def filters(snapshot: Snapshot) -> list[Filter]:
    listed = Counter(map(session_state, filtered(snapshot, None)))
    counts = {id: sum(listed[state] for state in states) for id, (_, states, _) in FILTERS.items()}
    counts["ended"] = len(filtered(snapshot, "ended"))
    return [Filter(id, FILTERS[id][0], count) for id, count in counts.items()]


def filtered(snapshot: Snapshot, filter: str | None) -> list[Session]:
    sessions, states = snapshot.sessions.values(), FILTERS[filter][1]
    if filter == "ended":
        return [session for session in sessions if session.state in states or session.dismissed]
    listed = [session for session in sessions if is_listed(session, snapshot.now)]
    return [session for session in listed if session_state(session) in states] if filter else listed


def warning(snapshot: Snapshot) -> str:
    """Why the deck may not be the whole truth."""
    still_reading = "Still reading sessions…" if snapshot.loading and snapshot.sessions else ""
    return one_line(next(iter(snapshot.unreadable), snapshot.warning) or still_reading, 100)


def why_empty(snapshot: Snapshot, filter: str | None = None) -> Empty:
    if snapshot.loading:
        return Empty(title="Reading sessions…", hint="One moment")
    if filter:
        return Empty(title=FILTERS[filter][2], hint="The menu has the rest")
    if snapshot.unreadable:
        return Empty(title="Cannot read sessions", hint="sidelight doctor")
    if dismissed := sum(session.dismissed for session in snapshot.sessions.values()):
        return Empty(title="All clear", hint=f"{dismissed} dismissed, under Ended")
    return Empty(title=FILTERS[None][2], hint="Start an agent to see it here")


def _is_news(session: Session) -> bool:
    return session.unread and session_state(session) not in (*LIVE, State.UNKNOWN, State.ENDED)


def _row(snapshot: Snapshot, session: Session, name: Name, is_mixed: bool) -> SessionRow:
    state, since, link = session_state(session), session.since, Link("session", session.key)
    if state != session.state:
        since = session.stale_since or since
    elif state == State.NEEDS_YOU and session.requests:
        since = session.requests[0].opened
        link = Link("request", session.key, item=session.requests[0].id)
    return SessionRow(
        key=session.key,
        id=session.id,
        number=session.number,
        state=state.value,
        name=name,
        client=session.client_name if is_mixed else "",
        doing=session_doing(snapshot, session),
        time=Elapsed(since, ago=state in _EVENTS),
        model=words.model(session.main.model) or session.client_name,
        cost=words.session_cost(session),
        asks=bool(session.asks) and state in (State.DONE, State.IDLE),
        unread=_is_news(session),
        recedes=is_read(session),
        muted=session.muted,
        reachable=is_reachable(session),
        requests=len(session.requests),
        link=link,
    )
