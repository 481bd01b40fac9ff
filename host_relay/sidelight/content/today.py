"""A day's tasks, what they cost, and how long their agents waited for the user."""

from msgspec import Struct

from sidelight.content import words
from sidelight.content.names import Name, session_names
from sidelight.content.parts import Elapsed, Link, Missing, Screen, Timed
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import LIVE, unless_silent
from sidelight.content.text import one_line
from sidelight.fleet.model import Session, Turn
from sidelight.usage.summary import total

IDLE_SPLITS_AFTER = 15 * 60
# A mark's state, and how the task ended.
_ENDINGS = {
    "stop": ("done", "done"),
    "error": ("failed", "failed"),
    "refusal": ("refused", "refused"),
    "interrupt": ("stopped", "interrupted"),
    "next_prompt": ("stopped", "interrupted"),
    "exit": ("stopped", "exited"),
}


class TaskRow(Struct, kw_only=True):
    id: str  # short
    state: str
    title: str  # its first prompt; empty under privacy
    name: Name
    started_at: float
    started: str
    took: Timed
    ending: str
    waited_seconds: float
    waited: str  # "waited 3m", or empty
    cost: str
    link: Link | None  # to its session, while that is kept


class Day(Screen):
    title: str
    count: str  # "6 tasks"
    cost: str
    waits: list[str]  # "Agents waited 4m for you", in ever fewer words
    rows: list[TaskRow]  # newest first


def day(snapshot: Snapshot) -> Day:
    rows = _live_tasks(snapshot)
    if not rows and snapshot.loading:
        raise Missing("Reading sessions")
    if not rows:
        raise Missing("No tasks today", "Each prompt, its time and its cost show here.")
    waited = _waited(sum(row.waited_seconds for row in rows))
    return Day(
        title="Today",
        count=words.count(len(rows), "task"),
        cost=words.money(snapshot.week.today if snapshot.week else None),
        waits=[f"Agents {waited} for you", waited] if waited else ["no waits seen"],
        rows=sorted(rows, key=lambda row: -row.started_at),
    )


def _live_tasks(snapshot: Snapshot) -> list[TaskRow]:
    """One that began yesterday counts if it went on past midnight."""
    today, names, rows = snapshot.local(snapshot.now).date(), session_names(snapshot), []
    for session in snapshot.sessions.values():
        tasks = _split(session)
        for turns in tasks:
            is_open = turns is tasks[-1] and session.state in LIVE
            if is_open or snapshot.local(turns[-1].ended or session.last_active).date() == today:
                rows.append(_row(snapshot, session, names[session.key], turns, is_open))
    return rows


def _split(session: Session) -> list[list[Turn]]:
    """Into tasks. /clear starts a new session, and so a new task."""
    tasks: list[list[Turn]] = []
    last = None
    for turn in session.turns:
        idle = turn.started - (last.ended or turn.started) if last else 0
        if last is None or last.ending == "exit" or idle >= IDLE_SPLITS_AFTER:
            tasks.append([])
        tasks[-1].append(turn)
        last = turn
    return tasks


def _row(
    snapshot: Snapshot, session: Session, name: Name, turns: list[Turn], is_open: bool
) -> TaskRow:
    began, waited = turns[0].started, sum(turn.waited for turn in turns)
    state, ending = _ENDINGS.get(turns[-1].ending or "", ("unknown", "ending unknown"))
    took: Timed = _minutes((turns[-1].ended or session.last_active) - began)
    if is_open:
        state = unless_silent(session, session.state.value)
        ending, took = (words.state(state), Elapsed(began)) if state in LIVE else ("no news", "")
        if session.requests:
            waited += max(0, (session.stale_since or snapshot.now) - session.requests[0].opened)
    return TaskRow(
        id=f"t{session.number}-{int(began) % 86400}",
        state=state,
        title=one_line(turns[0].prompt),
        name=name,
        started_at=began,
        started=snapshot.when(began),
        took=took,
        ending=ending,
        waited_seconds=waited,
        waited=_waited(waited),
        cost=words.money(total(turn.spend for turn in turns) if session.spend else None),
        link=Link("session", session.key),
    )


def _waited(seconds: float) -> str:
    return f"waited {_minutes(seconds)}" if seconds else ""


def _minutes(seconds: float) -> str:
    """Seconds would cost a message each while a request is open."""
    if seconds < 60:
        return "<1m"
    return f"{int(seconds // 60)}m" if seconds < 3600 else words.duration(seconds)
