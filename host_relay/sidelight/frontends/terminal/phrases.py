"""Parts of the state JSON in words, for the tree and the detail alike."""

from datetime import datetime

from sidelight.api.state import Json
from sidelight.content import words
from sidelight.fleet.model import Spend, Tokens
from sidelight.frontends.terminal.lines import Line, colour_of, mark, span


def heading(session: Json, name: str, now: float) -> Line:
    state = session["state"]
    text = f"{words.state(state)} {words.age(now - session['since'])}"
    if session.get("unread") and state in ("done", "idle", "failed", "refused"):
        text += " · unread"
    if is_stale(session):
        heard = words.ago(now - session["stale_since"])
        state, text = "unknown", f"stale, last heard {heard}: {words.state(state)}"
    return [mark(state), span(name, "bold", " "), span(text, colour_of(state))]


def doing(agent: Json, now: float) -> str:
    if agent["state"] in ("failed", "refused") and agent["problem"]:
        return problem_text(agent["problem"], now)
    if agent["state"] != "working":
        return ""
    quiet = now - agent["last_active_at"]
    return words.join(agent["activity"], f"quiet {words.age(quiet)}" if quiet >= 60 else None)


def request_text(request: Json) -> str:
    subject = " ".join(request["questions"]) or request["target"]
    return ": ".join(filter(None, (request["tool"] or request["kind"], subject)))


def problem_text(problem: Json, now: float) -> str:
    resets = problem["resets_at"] and f"resets {when(problem['resets_at'], now)}"
    return words.join(problem["category"], problem["cause"], resets)


def spend_text(entry: Json) -> str:
    if entry["tokens"] is None:
        return ""
    spend = Spend(Tokens(**entry["tokens"]), entry["cost_usd"] or 0.0, entry["unpriced_tokens"])
    if not spend.tokens.total:
        return ""
    return words.join(f"{words.tokens(spend.tokens.total)} tokens", words.money(spend))


def when(at: float, now: float) -> str:
    try:
        moment, today = datetime.fromtimestamp(at), datetime.fromtimestamp(now)
    except (OverflowError, OSError, ValueError):  # a client's figure, which may be anything
        return words.UNKNOWN
    far = moment.year != today.year and abs((moment.date() - today.date()).days) > 6
    return words.when(moment, today) + (f" {moment.year}" if far else "")


def is_stale(session: Json) -> bool:
    return session["stale_since"] is not None and session["state"] != "ended"
