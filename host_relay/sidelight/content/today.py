"""A day's tasks, what they cost, and how long their agents waited for the user."""

from datetime import date, timedelta

from msgspec import Struct

from sidelight.content import words
from sidelight.content.names import Name, session_names
from sidelight.content.parts import Elapsed, Link, Missing, Screen, Timed
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import LIVE, turn_ending, unless_silent
from sidelight.content.text import one_line
from sidelight.fleet.model import Session, Turn
from sidelight.history.model import IDLE_SECONDS, Task
from sidelight.history.wording import outcome
from sidelight.usage.summary import total

_SAME_PROMPT_SECONDS = 5


class TaskRow(Struct, kw_only=True):
    id: str  # short
    state: str
    title: str  # its first prompt; empty under privacy
    name: Name
    started_at: float
    started: str
    took: Timed
    ending: str
    outcome: str  # "committed, tests passed", where the history has evidence
    waited_seconds: float
    waited: str  # "waited 3m", or empty
    cost: str
    link: Link | None  # to its session, while that is kept


class OtherDay(Struct):
    title: str
    link: Link


class Day(Screen):
    title: str
    count: str  # "6 tasks"
    cost: str
    waits: list[str]  # "Agents waited 4m for you", in ever fewer words
    rows: list[TaskRow]  # newest first
    neighbours: list[OtherDay]  # the days with tasks before and after it, going round


def day(snapshot: Snapshot, which: str | None = None) -> Day:
    """`which` is an ISO date, by default today's. A task belongs to the day on which it ended."""
    today = snapshot.local(snapshot.now).date()
    stored: dict[date, list[Task]] = {today: []}
    for task in snapshot.tasks:
        stored.setdefault(min(today, snapshot.local(task.ended_at).date()), []).append(task)
    days = sorted(stored)
    shown = next((it for it in days if it.isoformat() == which), None if which else today)
    if shown is None:
        raise Missing("No tasks that day")
    if shown == today:
        rows = _live_rows(snapshot, today, stored[today])
    else:
        rows = [_stored_row(snapshot, task) for task in stored[shown]]
    if not rows and snapshot.loading:
        raise Missing("Reading sessions")
    if not rows and len(days) == 1:
        raise Missing("No tasks today", "Each prompt, its time and its cost show here.")
    spend = snapshot.week.today if snapshot.week else None
    if shown != today:
        spend = total(task.spend for task in stored[shown])
    waited, place = _waited(sum(row.waited_seconds for row in rows)), days.index(shown)
    around = (days[place - 1], days[(place + 1) % len(days)]) if len(days) > 1 else ()
    neighbours = [
        OtherDay(_title(it, today), Link("today", filter=None if it == today else str(it)))
        for it in around
    ]
    if neighbours and shown == today:
        neighbours[1].title = "Earliest"
    return Day(
        title=_title(shown, today),
        count=words.count(len(rows), "task"),
        cost=words.money(spend),
        waits=[f"Agents {waited} for you", waited] if waited else ["no waits seen"],
        rows=sorted(rows, key=lambda row: -row.started_at),
        neighbours=neighbours,
    )


def _title(day: date, today: date) -> str:
    near = {today: "Today", today - timedelta(days=1): "Yesterday"}
    return near.get(day) or f"{words.weekday(day.weekday())} {words.date(day)}"


def _live_rows(snapshot: Snapshot, today: date, stored: list[Task]) -> list[TaskRow]:
    """The fleet is the fresher, but only the history knows outcomes and what the fleet let go."""
    names, rows = session_names(snapshot), []
    for session in snapshot.sessions.values():
        own = [
            task for task in stored if (task.session, task.machine) == (session.id, session.machine)
        ]
        first_turns = _first_turns(session, own)
        tasks = _split(session, first_turns)
        for turns in tasks:
            is_open, last = turns is tasks[-1] and session.state in LIVE, turns[-1]
            if is_open or snapshot.local(last.ended or session.last_active).date() == today:
                same = (it for it in own if it.started_at <= last.started <= it.ended_at)
                found = None if is_open else first_turns.get(turns[0].id) or next(same, None)
                rows.append(_row(snapshot, session, names[session.key], turns, is_open, found))
    held = {(session.id, session.machine) for session in snapshot.sessions.values()}
    return rows + [
        _stored_row(snapshot, it) for it in stored if (it.session, it.machine) not in held
    ]


def _stored_row(snapshot: Snapshot, task: Task) -> TaskRow:
    state, ending = turn_ending(task.ending)
    project = one_line("@".join(filter(None, (task.project or task.client, task.machine))))
    return TaskRow(
        id=f"h{int(task.started_at) % 86400}",
        state="failed" if task.succeeded is False else state,
        title=one_line(task.title),
        name=Name(project, project, "", 0),
        started_at=task.started_at,
        started=words.clock(snapshot.local(task.started_at)),
        took=_minutes(task.ended_at - task.started_at),
        ending=ending,
        outcome=outcome(task),
        waited_seconds=task.waited_seconds,
        waited=_waited(task.waited_seconds),
        cost=words.money(task.spend),
        link=None,
    )


def _first_turns(session: Session, stored: list[Task]) -> dict[str, Task]:
    """Stored tasks by their first turn's id. Hooks and files date a prompt a little apart."""
    found = {}
    for task in stored if session.turns else ():
        apart, id = min((abs(turn.started - task.started_at), turn.id) for turn in session.turns)
        if apart <= _SAME_PROMPT_SECONDS:
            found[id] = task
    return found


def _split(session: Session, first_turns: dict[str, Task]) -> list[list[Turn]]:
    """Into tasks. /clear starts a new session, and only the history knows of `history close`."""
    tasks: list[list[Turn]] = []
    last = None
    for turn in session.turns:
        idle = turn.started - (last.ended or turn.started) if last else 0
        if last is None or last.ending == "exit" or idle >= IDLE_SECONDS or turn.id in first_turns:
            tasks.append([])
        tasks[-1].append(turn)
        last = turn
    return tasks


def _row(
    snapshot: Snapshot,
    session: Session,
    name: Name,
    turns: list[Turn],
    is_open: bool,
    stored: Task | None,
) -> TaskRow:
    began, waited = turns[0].started, sum(turn.waited for turn in turns)
    state, ending = turn_ending(turns[-1].ending)
    took: Timed = _minutes((turns[-1].ended or session.last_active) - began)
    if is_open:
        state = unless_silent(session, session.state.value)
        ending, took = (words.state(state), Elapsed(began)) if state in LIVE else ("no news", "")
        if session.requests:
            waited += max(0, (session.stale_since or snapshot.now) - session.requests[0].opened)
    elif stored and stored.succeeded is False:
        state = "failed"
    return TaskRow(
        id=f"t{session.number}-{int(began) % 86400}",
        state=state,
        title=one_line(turns[0].prompt),
        name=name,
        started_at=began,
        started=snapshot.when(began),
        took=took,
        ending=ending,
        outcome=outcome(stored) if stored else "",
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
