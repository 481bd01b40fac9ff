"""The day's tasks, what they cost, and how long their agents waited for the user."""

from functools import partial

from msgspec import Struct

from sidelight.content import words
from sidelight.content.text import cut, cut_phrase
from sidelight.fleet.model import Session, State, Turn
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.page import Context, Page, Route
from sidelight.frontends.board.screens.sheet import Sheet, Ticking
from sidelight.frontends.board.screens.subject import LIVE, session_name, state_of
from sidelight.usage.summary import total
from sidelight_layouts.shapes.list import BARE, URGENT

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


class Task(Struct):
    """Turns that follow each other closely. /clear starts a new session, and so a new task."""

    session: Session
    turns: list[Turn]

    @property
    def is_open(self) -> bool:
        latest = self.turns[-1] is self.session.turns[-1]
        return latest and self.session.state in (State.WORKING, State.NEEDS_YOU)

    @property
    def ended(self) -> float:
        return self.turns[-1].ended or self.session.last_active

    @property
    def ending(self) -> tuple[str, str]:
        if self.is_open:
            state = state_of(self.session, self.session.state.value)
            return state, "no news" if state == "unknown" else words.state(state)
        return _ENDINGS.get(self.turns[-1].ending or "", ("unknown", "ending unknown"))

    def waited(self, now: float) -> float:
        asks = self.session.requests if self.is_open else []
        waiting = (self.session.stale_since or now) - asks[0].opened if asks else 0
        return sum(turn.waited for turn in self.turns) + max(0, waiting)


def build(route: Route, ctx: Context) -> Page:
    sheet = Sheet(route, ctx)
    tasks = tasks_of_the_day(ctx)
    if not tasks and ctx.loading:
        return sheet.notice("Reading sessions")
    if not tasks:
        return sheet.notice("No tasks today", "Each prompt, its time and its cost show here.")
    listing = Listing(sheet)
    waited = sum(task.waited(ctx.now) for task in tasks)
    waits = f"waited {_minutes(waited)}" if waited else "no waits seen"
    if waited and listing.lines == 2 and listing.ems >= 15:
        waits = f"Agents {waits} for you"
    cost = words.money(ctx.week.today if ctx.week else None)
    summary = Row(style=BARE, title=words.count(len(tasks), "task"), right=cost, detail=waits)
    view = listing.view([summary, *tasks], partial(_row, sheet, listing))
    return sheet.finish(view, "Today", change_key=[task.ending for task in tasks])


def tasks_of_the_day(ctx: Context) -> list[Task]:
    """Newest first. One that began yesterday counts if it went on past midnight."""
    today = ctx.local(ctx.now).date()
    tasks: list[Task] = []
    for session in ctx.sessions.values():
        last = None
        for turn in session.turns:
            idle = turn.started - (last.ended or turn.started) if last else 0
            if last is None or last.ending == "exit" or idle >= IDLE_SPLITS_AFTER:
                tasks.append(Task(session, []))
            tasks[-1].turns.append(turn)
            last = turn
    tasks = [task for task in tasks if task.is_open or ctx.local(task.ended).date() == today]
    return sorted(tasks, key=lambda task: -task.turns[0].started)


def _minutes(seconds: float) -> str:
    """Seconds would cost a message each while a request is open."""
    if seconds < 60:
        return "<1m"
    return f"{int(seconds // 60)}m" if seconds < 3600 else words.duration(seconds)


def _row(sheet: Sheet, listing: Listing, task: Task | Row) -> Row:
    if isinstance(task, Row):
        return task
    session, first = task.session, task.turns[0]
    state, ending = task.ending
    spend = total(turn.spend for turn in task.turns)
    name = session_name(sheet, session, listing.width // 2)
    cost = words.money(spend if session.spend else None)
    tail = f" · {cost}" if listing.lines == 1 else ""
    took: Ticking = tail.removeprefix(" · ")
    if not task.is_open:
        took = _minutes(task.ended - first.started) + tail
    elif state in LIVE and not sheet.ctx.epaper:
        took = sheet.since(first.started, after=tail)
    wide, waited = listing.ems > 26, task.waited(sheet.ctx.now)
    detail = words.join(
        sheet.ctx.when(first.started),
        name,
        ending if wide or state not in ("done", *LIVE) else "",
        f"waited {_minutes(waited)}" if wide and waited else "",
    )
    action = f"t{session.number}-{int(first.started) % 86400}"
    return Row(
        action=sheet.link(action, Route("flow", session.key)),
        style=URGENT * (state == "needs_you"),
        mark=words.state_index(state),
        title=sheet.ctx.private(first.prompt) or name,
        right=took,
        detail=detail if listing.lines == 2 else "",
        shorten=cut_phrase if listing.ems >= 15 else cut,
        aside=cost,
    )
