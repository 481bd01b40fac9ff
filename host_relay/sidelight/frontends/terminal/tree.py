"""The state JSON as a tree: sessions, their workflows and their subagents."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count

from sidelight.api.state import Json
from sidelight.content import words
from sidelight.content.states import limit_tint
from sidelight.content.text import cut
from sidelight.frontends.terminal.lines import Line, Span, colour_of, mark, span
from sidelight.frontends.terminal.phrases import (
    doing,
    heading,
    is_stale,
    problem_text,
    request_text,
    spend_text,
    when,
)

_SHORT_ID = 8
_DEEPEST_INDENT = 48  # columns
_TITLE_COLUMNS = 48


def fleet_lines(state: Json, now: float, brief: bool = False) -> list[Line]:
    """`brief` gives one line for each agent."""
    sessions = state["sessions"]
    short_ids = _short_ids([session["id"] for session in sessions])
    # A relay that is still running from an earlier release sends neither.
    warnings = ["Still reading sessions…"] * state.get("loading", 0) + state.get("warnings", [])
    lines = [_summary(sessions)] if sessions or not warnings else []
    lines += [[span(warning, "yellow", "")] for warning in warnings]
    lines += [_limit(limit, now) for limit in state["limits"]]
    lines += [_machine(it) for it in state["machines"] if it["state"] != "connected"]
    for session in sessions:
        if not brief or session is sessions[0]:
            lines.append([])
        lines.append(_session(session, short_ids[session["id"]], now, brief))
        if not brief:
            lines += _session_notes(session, short_ids[session["id"]], now)
        lines += agent_lines(session, now, brief)
    return lines


def agent_lines(session: Json, now: float, brief: bool) -> Iterator[Line]:
    """Every subagent once, under its parent or its workflow."""
    ids = {agent["id"] for agent in session["agents"]}
    runs = {workflow["id"] for workflow in session["workflows"]}
    children: defaultdict[str | None, list[Json]] = defaultdict(list)
    for agent in session["agents"]:
        run = agent["workflow_id"] if agent["workflow_id"] in runs else None
        children[agent["parent_id"] if agent["parent_id"] in ids else run].append(agent)
    children[None] += session["workflows"]

    # A stack, as nesting has no limit. The second round finds agents that are their own ancestors.
    waiting = _below(children.pop(None), "  ")
    while waiting or children:
        waiting = waiting or _below(children.popitem()[1], "  ")
        node, stem, last = waiting.pop()
        branch = stem + ("└ " if last else "├ ")
        stem = (stem + ("  " if last else "│ "))[:_DEEPEST_INDENT]
        below = children.pop(node["id"], [])
        if "phases" in node:
            yield _workflow(node, branch)
        else:
            yield _agent(node, session, branch, now)
            if node["answer"] and not brief:
                yield [span(node["answer"], "dim", stem + ("│ " if below else "  "))]
        waiting += _below(below, stem)


def _below(nodes: list[Json], stem: str) -> list[tuple[Json, str, bool]]:
    return [(node, stem, node is nodes[-1]) for node in reversed(nodes)]


def _short_ids(ids: list[str]) -> dict[str, str]:
    """Long enough to tell apart: two clients' ids start with the time."""
    short: dict[str, str] = {}
    for length in count(_SHORT_ID):
        left = set(ids) - short.keys()
        if not left:
            break
        uses = Counter(id[:length] for id in left)
        short |= {id: id[:length] for id in left if uses[id[:length]] == 1}
    return short


def _summary(sessions: list[Json]) -> Line:
    states = Counter("unknown" if is_stale(it) else it["state"] for it in sessions)
    total = words.count(len(sessions), "session") if sessions else "No sessions"
    counts = (span(words.tally(n, state), colour_of(state)) for state, n in states.items())
    return [span(total, "bold", ""), *counts]


def _limit(limit: Json, now: float) -> Line:
    name = (limit["client_name"], limit["account"], words.window(limit["window_minutes"]))
    used, age = limit["used_percent"], now - limit["read_at"]
    resets = limit["resets_at"] and f"resets {when(limit['resets_at'], now)}"
    runs_out = limit["runs_out_at"] if (limit.get("runs_out_at") or 0) > now else None
    return [
        span(" ".join(filter(None, name)), "", ""),
        span(f"{words.percent(used)} used", colour_of(tint) if (tint := limit_tint(used)) else ""),
        span(runs_out and f"runs out about {when(runs_out, now)}", "yellow"),
        span(words.join(resets, words.reading_age(age)), "dim"),
    ]


def _machine(machine: Json) -> Line:
    colour = "red" if machine["state"] == "offline" else "dim"
    return [span(machine["name"], "", ""), span(machine["state"], colour), span(machine["problem"])]


def _session(session: Json, short_id: str, now: float, brief: bool) -> Line:
    name = session["project"] or session["client_name"]
    name = f"{name}@{session['machine']}" if session["machine"] else name
    line = heading(session, name, now)
    if not brief:
        return [*line, span(session["title"])]
    news = next(iter(_news(session, now)), Span(""))
    title = span(cut(session["title"] or "", _TITLE_COLUMNS))
    return [*line, news, title, span(words.join(spend_text(session), short_id), "dim")]


def _news(session: Json, now: float) -> list[Span]:
    """What the session waits for, why it failed, or what it is doing."""
    colour = colour_of("unknown" if is_stale(session) else session["state"])
    if session["requests"]:
        return [span(request_text(request), colour) for request in session["requests"]]
    if session["problem"] and session["state"] in ("failed", "refused"):
        return [span(problem_text(session["problem"], now), colour)]
    if session.get("asks") and session["state"] in ("done", "idle"):
        return [span(f"Asks: {session['asks']}", colour)]
    activity = doing(session["main"], now) if session["state"] == "working" else ""
    return [span(activity, colour)] if activity else []


def _session_notes(session: Json, short_id: str, now: float) -> Iterator[Line]:
    todos = session["tasks"]
    facts = words.join(
        short_id,
        " ".join(filter(None, (session["client_name"], session["account"]))),
        words.model(session["main"]["model"]),
        session["branch"],
        todos and f"{todos['done']}/{todos['total']} to-dos",
        spend_text(session),
        "muted" if session.get("muted") else None,
    )
    yield [span(facts, "dim")]
    yield from ([news] for news in _news(session, now))


def _agent(agent: Json, session: Json, branch: str, now: float) -> Line:
    state = agent["state"]
    asked = next((it for it in session["requests"] if it["agent_id"] == agent["id"]), None)
    news = request_text(asked) if asked else doing(agent, now)
    return [
        mark(state, branch),
        span(agent["type"] or "agent", "", " "),
        span(cut(agent["task"] or "", _TITLE_COLUMNS)),
        span(words.join(words.state(state), news), colour_of(state)),
        span(words.join(words.model(agent["model"]), spend_text(agent)), "dim"),
    ]


def _workflow(workflow: Json, branch: str) -> Line:
    phases = (
        f"{phase['title']} {sum(agent['state'] == 'done' for agent in agents)}/{len(agents)}"
        for phase in workflow["phases"]
        if (agents := phase["agents"])
    )
    return [
        mark(workflow["state"], branch),
        span("workflow", "", " "),
        span(workflow["name"]),
        span(workflow["state"], colour_of(workflow["state"])),
        span(words.join(*phases), "dim"),
    ]
