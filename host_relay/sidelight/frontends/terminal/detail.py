"""One session's JSON in detail, for a terminal."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from sidelight.api.state import Json
from sidelight.content import words
from sidelight.frontends.terminal.lines import Line, Span, colour_of, span
from sidelight.frontends.terminal.phrases import doing, heading, request_text, spend_text, when
from sidelight.frontends.terminal.tree import agent_lines

_RECENT = 10
_HEADINGS = {"refusal": "Refusal", "limit": "Usage limit", "error": "API error"}
_ENDINGS = {
    None: "running",
    "stop": "completed",
    "interrupt": "interrupted",
    "error": "failed",
    "refusal": "refused",
    "next_prompt": "superseded",
    "exit": "exited",
    "recovered": "ended unseen",
}


def session_lines(session: Json, now: float) -> list[Line]:
    name = session["project"] or session["client_name"]
    lines = [[*heading(session, name, now), span(session["title"])], *_facts(_about(session, now))]
    for title, body in _sections(session, now):
        if body:
            lines += [[], [span(title, "bold", "")], *body]
    return lines


def _sections(session: Json, now: float) -> Iterator[tuple[str, list[Line]]]:
    yield "Waiting for you", [[span(request_text(it), "yellow")] for it in session["requests"]]
    main = session["main"]
    troubled = [(main, session["problem"] or main["problem"])]
    troubled += [(agent, agent["problem"]) for agent in session["agents"]]
    for agent, problem in troubled:
        if problem:
            yield _HEADINGS[problem["kind"]], _facts(_ticket(problem, agent, session))
    yield "Agents", list(agent_lines(session, now, brief=False))
    turns, calls = session["turns"], main["calls"]
    yield _latest("Turns", len(turns)), [_turn(turn, now) for turn in turns[-_RECENT:]]
    yield _latest("Tool calls", main["call_count"]), [_call(call, now) for call in calls[-_RECENT:]]


def _latest(title: str, total: int) -> str:
    return f"{title} (latest of {total:,})" if total > _RECENT else title


def _facts(facts: Mapping[str, str | None]) -> list[Line]:
    return [[Span(f"{name:<15}", "dim", "  "), span(fact)] for name, fact in facts.items() if fact]


def _about(session: Json, now: float) -> dict[str, str | None]:
    main, tokens, todos = session["main"], session["tokens"], session["tasks"]
    own_figure = session["client_cost_usd"]
    seen = [name for name in ("hooks", "files") if session[f"{name}_seen"]]
    return {
        "Session": session["id"],
        "Client": words.join(session["client_name"], session["account"]),
        "Machine": session["machine"],
        "Directory": session["cwd"],
        "Branch": session["branch"],
        "Forked from": session["forked_from"],
        "Model": words.join(main["model"], main["effort"]),
        "Started": when(session["started_at"], now),
        "Doing": doing(main, now) if session["state"] == "working" else None,
        "Last reply": main["answer"],
        "Asks": session.get("asks"),
        "To-dos": todos and words.join(f"{todos['done']} of {todos['total']}", todos["current"]),
        "Context": _context(main),
        "Compactions": str(session["compactions"] or ""),
        "Advisor calls": str(session["advisor_calls"] or ""),
        "Tokens": words.join(*(f"{n:,} {kind.replace('_', ' ')}" for kind, n in tokens.items()))
        if tokens
        else "unknown",
        "At list prices": spend_text(session),
        "Client's figure": None if own_figure is None else words.dollars(own_figure),
        "Transcript": session.get("transcript"),
        "Known from": " and ".join(seen),
    }


def _context(agent: Json) -> str | None:
    filled, window = agent["context_tokens"], agent["context_window"]
    if filled is None:
        return None
    share = window and f"{words.percent(100 * filled / window)} of {words.tokens(window)}"
    return words.join(f"{words.tokens(filled)} tokens", share)


def _ticket(problem: Json, agent: Json, session: Json) -> dict[str, str | None]:
    """What the vendor's support asks for."""
    return {
        "Time": _utc(problem["at"]),
        "Category": problem["category"],
        "Model": problem["model"] or agent["model"],
        "Request ids": " ".join(problem["request_ids"]) or "not recorded",
        "Session": session["id"],
        "Agent": agent["id"],
        "Resets": problem["resets_at"] and _utc(problem["resets_at"]),
        "Message": problem["cause"],
    }


def _utc(at: float) -> str:
    try:
        return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M:%S} UTC"
    except (OverflowError, OSError, ValueError):
        return words.UNKNOWN


def _turn(turn: Json, now: float) -> Line:
    return [*_step(turn, _ENDINGS[turn["ending"]], now), span(turn["prompt"])]


def _call(call: Json, now: float) -> Line:
    return [*_step(call, call["outcome"], now), span(call["tool"], "bold"), span(call["target"])]


def _step(step: Json, outcome: str, now: float) -> Line:
    """These columns hold only our own words, so they need no table, which is slow to import."""
    ended = now if outcome in ("running", "pending") else step["ended_at"]
    took = words.duration(ended - step["started_at"]) if ended else ""
    return [
        Span(f"{when(step['started_at'], now):>9}", "dim", "  "),
        Span(f"{outcome:<12}", colour_of(outcome), "  "),
        Span(f"{took:>6}", "dim", " "),
    ]
