"""The deck's rows: a session in one or two lines, or in more when it has the glass to itself."""

from typing import Any

from sidelight.content import words
from sidelight.content.text import ELLIPSIS, cut_command, cut_phrase
from sidelight.fleet.model import Session, State
from sidelight.fleet.order import title_of
from sidelight.frontends.board.screens import subject
from sidelight.frontends.board.screens.doing import agent_doing, session_doing
from sidelight.frontends.board.screens.names import fitted_names
from sidelight.frontends.board.screens.page import Context, View
from sidelight.frontends.board.screens.sheet import WIDEST_TEXT, fitted, one_line
from sidelight_layouts.local import worded
from sidelight_layouts.panel import Panel
from sidelight_layouts.plans.deck import Plan
from sidelight_layouts.shapes import dial
from sidelight_layouts.shapes.deck_status import timed
from sidelight_layouts.shapes.wrap import wrap


def rows(
    shown: list[Session], listed: list[Session], ctx: Context, panel: Panel, plan: Plan
) -> View:
    """Keyed by the session's number, so that a row which moves is not sent again."""
    if panel.round:
        return {str(each.number): _on_the_dial(each, listed, ctx, panel) for each in shown}
    more = [_more(each, ctx, panel, plan) for each in shown if plan.more]
    if more:  # rows are no taller than what they hold
        plan = Plan(panel, len(listed), bool(ctx.warning), max(map(len, more)))
    times = [_time(session, ctx) for session in shown]
    side, pad = plan.side, panel.pad
    widest = max((side.width(str(each)) for each in times if ctx.epaper), default=0)
    widest = widest or side.width("00m ago")
    for font in (plan.name, panel.title, panel.strong):  # smaller type is better than a cut name
        plan.name = font if font.size < plan.name.size else plan.name
        names = fitted_names(shown, listed, plan.name_room(widest), plan.name.width, ctx.privacy)
        if plan.lines < 3 or ELLIPSIS not in "".join(names):
            break
    column = max(map(plan.name.width, names), default=0) + 2 * pad if plan.inline else 0
    view: View = {"grid": plan.grid(column)}
    for index, session in enumerate(shown):
        cost = _cost(session, panel, plan)
        room = plan.more_room - (side.width(cost) + pad if cost else 0)
        if plan.lines == 1:
            room = plan.room - column - widest - pad
        activity = session_doing(session, ctx)
        detail = activity.fitted(min(room, WIDEST_TEXT), panel.body.width)
        if more:
            view[f"{session.number}+"] = more[index]
            task = _task(session, ctx)
            if task and activity.subject.startswith(task):  # it is given in full below
                detail = words.state(session.state).capitalize()
        if plan.lines == 1 and not plan.inline:
            detail = ""
        state = words.state_index(session.state)
        view[str(session.number)] = [state, names[index], detail, times[index], cost]
    return view


def change_key(view: View) -> list[Any]:
    """The rows without their times, costs and gauges."""
    more = [each for key in view["rows"] for each in view.get(key + "+", ())]
    lines = [each for each in more if isinstance(each, str) or len(each) == 2]
    return [view[key][:3] for key in view["rows"]] + lines


def _on_the_dial(session: Session, listed: list[Session], ctx: Context, panel: Panel) -> list[Any]:
    room, activity = dial.name_room(panel), session_doing(session, ctx)
    (name,) = fitted_names([session], listed, room, panel.strong.width, ctx.privacy)
    state, time = words.state_index(session.state), _time(session, ctx)
    if activity.kind == "run" and session.state == State.NEEDS_YOU:
        return [state, name, fitted(activity.subject, panel.mono, room, cut_command), time, "", 1]
    return [state, name, activity.fitted(room, panel.body.width), time, ""]


def _cost(session: Session, panel: Panel, plan: Plan) -> str:
    if plan.lines == 1 or plan.narrow:
        return ""
    cost = words.money(session.spend) if session.spend else ""
    if plan.lines == 2 and plan.room >= 24 * panel.body.size:
        model = words.model(session.main.model) or session.client_name
        return words.join(fitted(model, plan.side, plan.room // 4), cost)
    return cost


def _time(session: Session, ctx: Context) -> int | str:
    is_asking = session.state == State.NEEDS_YOU and session.requests
    since = session.requests[0].opened if is_asking else session.since
    if ctx.epaper:
        lasts = session.state in (State.NEEDS_YOU, State.WORKING, State.IDLE, State.UNKNOWN)
        return f"{'since' if lasts else 'at'} {ctx.when(since)}"
    stamp = ctx.stamp(since)
    if ctx.frozen:
        return worded(timed(words.state_index(session.state), stamp), ctx.stamp(ctx.now))
    return stamp


def _task(session: Session, ctx: Context) -> str:
    task = session.turns[-1].prompt if session.turns else title_of(session)
    return ctx.private(task)[:300]


def _more(session: Session, ctx: Context, panel: Panel, plan: Plan) -> list[Any]:
    """Further lines, gauges and subagents: as many as fit, most telling first."""
    main, font, room = session.main, panel.body, min(plan.more_room, WIDEST_TEXT)
    about = words.join(words.model(main.model) or session.client_name, main.effort, session.branch)
    gauges: list[Any] = []
    if session.tasks_total:
        done, total = session.tasks_done, session.tasks_total
        gauges.append(["Tasks", 100 * done // total, f"{done}/{total}"])
    if (fill := subject.context_fill(main)) is not None:
        gauges.append(["Context", fill, f"{fill}%"])
    task = one_line(_task(session, ctx))
    lines = wrap(task, font, room, min(3, max(1, plan.more - 1 - len(gauges)))) if task else []
    more: list[Any] = [fitted(line, font, room) for line in lines]
    more += [fitted(about, font, room, cut_phrase), *gauges]
    return (more + _subagents(session, ctx, panel, room, plan.more - len(more)))[: plan.more]


def _subagents(session: Session, ctx: Context, panel: Panel, room: int, most: int) -> list[Any]:
    """A marked line for each type, those that run first."""
    lines = []
    groups = subject.agents_by_type(session) if most > 0 else {}
    for name, agents in groups.items():
        lead = subject.most_telling(session, agents)
        title = f"{name[:40]} ×{len(agents)}" if len(agents) > 1 else name[:40]
        state = subject.agent_state(session, lead)
        lines.append((state, words.join(title, agent_doing(session, lead, ctx))))
    lines.sort(key=lambda line: line[0] not in subject.LIVE)
    room -= panel.body.size + panel.pad
    return [
        [words.state_index(state), fitted(text, panel.body, room, cut_phrase)]
        for state, text in lines[:most]
    ]
