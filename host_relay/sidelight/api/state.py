"""The fleet as public JSON. Times are Unix seconds, and anything unknown is null."""

from typing import TYPE_CHECKING, Any

from sidelight.api.spend import cost_json, tokens_json
from sidelight.content.order import by_urgency, is_listed, title_of
from sidelight.fleet.model import (
    MAIN,
    Agent,
    Call,
    Limit,
    Problem,
    Request,
    Session,
    Spend,
    Turn,
    Workflow,
)

if TYPE_CHECKING:
    from sidelight.fleet.machines import Machine
    from sidelight.fleet.reducer import Fleet

VERSION = 1

Json = dict[str, Any]


def state_json(fleet: "Fleet", now: float, everything: bool = False) -> Json:
    """It does not hold `now`, so that it changes only when the fleet does."""
    sessions = (
        session for session in fleet.sessions.values() if everything or is_listed(session, now)
    )
    return {
        "version": VERSION,
        "sessions": [_session(session) for session in by_urgency(sessions)],
        "limits": [_limit(limit) for limit in fleet.limits],
        "loading": False,
        "warnings": fleet.warnings,
        "machines": [_machine(machine) for machine in fleet.machines.values()],
    }


def session_json(session: Session, now: float) -> Json:
    """A session as in the state, with its turns and every agent's tool calls."""
    detail = _session(session)
    detail["as_of"] = now
    detail["turns"] = [_turn(turn, session) for turn in session.turns]
    for entry in (detail["main"], *detail["agents"]):
        agent = session.agents[entry["id"] or MAIN]
        entry["calls"] = [_call(step) for step in agent.steps if isinstance(step, Call)]
    return detail


def _session(session: Session) -> Json:
    return {
        "id": session.id,
        "client": session.client,
        "client_name": session.client_name,
        "account": session.account,
        "machine": session.machine,
        "project": session.project,
        "cwd": session.cwd,
        "branch": session.branch,
        "title": title_of(session),
        "state": session.state.value,
        "since": session.since,
        "started_at": session.started,
        "last_active_at": session.last_active,
        "stale_since": session.stale_since,
        **_spend(session.spend),
        "client_cost_usd": session.client_cost_usd,
        "problem": _problem(session.problem),
        "requests": [_request(request) for request in session.requests],
        "tasks": {"done": session.todos_done, "total": session.todos_total, "current": session.todo}
        if session.todos_total
        else None,
        "advisor_calls": session.advisor_calls,
        "compactions": session.compactions,
        "forked_from": session.forked_from,
        "asks": session.asks,
        "unread": session.unread,
        "muted": session.muted,
        "dismissed": session.dismissed,
        "transcript": session.transcript,
        "terminal": terminal_of(session),
        "hooks_seen": session.hooks_seen,
        "files_seen": session.files_seen,
        "main": _agent(session.main, session),
        "agents": [_agent(agent, session) for agent in session.agents.values() if agent.id != MAIN],
        "workflows": [_workflow(workflow) for workflow in session.workflows.values()],
    }


def terminal_of(session: Session) -> Json | None:
    """The first call for a process reads its environment and its parents."""
    if session.pid is None:
        return None
    from sidelight.control.terminals import terminal_json

    return terminal_json(session)


def _spend(spend: Spend | None) -> Json:
    if spend is None:
        return dict.fromkeys(("tokens", "cost_usd", "unpriced_tokens"))
    return {"tokens": tokens_json(spend.tokens), **cost_json(spend)}


def _agent(agent: Agent, session: Session) -> Json:
    return {
        "id": agent.id or None,
        "parent_id": agent.parent_id or None,
        "tool_use_id": agent.tool_use_id,
        "workflow_id": agent.workflow_id,
        "type": agent.type,
        "task": agent.task,
        "model": agent.model,
        "effort": agent.effort,
        "state": agent.state,
        "background": agent.background,
        "started_at": agent.started,
        "last_active_at": agent.last_active,
        "ended_at": agent.ended,
        "activity": agent.activity or None,
        "call": agent.call and _call(agent.call),
        "call_count": agent.call_count,
        "answer": agent.answer or None,
        **_spend(session.spend and agent.spend),
        "context_tokens": agent.context_tokens,
        "context_window": agent.context_window,
        "problem": _problem(agent.problem),
    }


def _call(call: Call) -> Json:
    return {
        "id": call.id,
        "tool": call.tool,
        "target": call.target or None,
        "outcome": call.outcome,
        "started_at": call.started,
        "ended_at": call.ended,
        "spawned": call.spawned,
    }


def _problem(problem: Problem | None) -> Json | None:
    if problem is None:
        return None
    return {
        "kind": problem.kind,
        "cause": problem.cause or None,
        "at": problem.at,
        "category": problem.category,
        "model": problem.model or None,
        "request_ids": list(problem.request_ids),
        "resets_at": problem.resets_at,
    }


def _request(request: Request) -> Json:
    return {
        "id": request.id,
        "agent_id": request.agent_id or None,
        "kind": request.kind,
        "tool": request.tool or None,
        "target": request.target or None,
        "questions": [question.text for question in request.questions],
        "opened_at": request.opened,
    }


def _turn(turn: Turn, session: Session) -> Json:
    return {
        "prompt": turn.prompt,
        "started_at": turn.started,
        "ended_at": turn.ended,
        "ending": turn.ending,
        **_spend(session.spend and turn.spend),
    }


def _workflow(workflow: Workflow) -> Json:
    return {
        "id": workflow.id,
        "name": workflow.name,
        "state": workflow.state,
        "started_at": workflow.started,
        "ended_at": workflow.ended,
        "phases": [
            {
                "title": phase.title,
                "agents": [
                    {"id": member.agent_id, "label": member.label, "state": member.state}
                    for member in phase.agents
                ],
            }
            for phase in workflow.phases
        ],
    }


def _limit(limit: Limit) -> Json:
    return {
        "client": limit.client,
        "client_name": limit.client_name,
        "account": limit.account,
        "window_minutes": limit.window_minutes,
        "used_percent": limit.used_percent,
        "resets_at": limit.resets_at,
        "read_at": limit.read_at,
        "runs_out_at": limit.runs_out_at,
    }


def _machine(machine: "Machine") -> Json:
    return {
        "name": machine.name,
        "state": machine.state,
        "problem": machine.problem,
        "stale_since": machine.stale_since,
    }
