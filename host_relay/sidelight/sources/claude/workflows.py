"""A workflow's phases: from its journal while it runs, and from its snapshot after."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from sidelight.fleet import events as ev
from sidelight.fleet.model import AgentState, Ending, Phase, WorkflowAgent
from sidelight.sources.claude.session import WORKFLOW_OUTCOMES
from sidelight.sources.records import decode, unix_time

_STATES: dict[str, AgentState] = {"done": "done", "error": "failed"}


class JournalLine(Struct, rename="camel"):
    type: str
    key: str = ""
    agent_id: str | None = None
    label: str | None = None
    phase: str | None = None


class Progress(Struct, rename="camel"):
    type: str = ""
    label: str = ""
    phase_title: str | None = None
    agent_id: str | None = None
    state: str = ""


class Title(Struct):
    title: str = ""


class Snapshot(Struct, rename="camel"):
    status: str
    workflow_name: str | None = None
    timestamp: str | None = None
    phases: list[Title] = msgspec.field(default_factory=list)
    workflow_progress: list[Progress] = msgspec.field(default_factory=list)


_JOURNAL_LINE = msgspec.json.Decoder(JournalLine)
_SNAPSHOT = msgspec.json.Decoder(Snapshot)


class Journal:
    def __init__(self, session: str, run: str) -> None:
        self._session = session
        self._run = run
        self._cells: dict[str, tuple[str, WorkflowAgent]] = {}
        self.at = 0.0  # its lines carry no time; the reader supplies the file's

    def events(self, text: bytes) -> list[ev.Event]:
        line = decode(_JOURNAL_LINE, text)
        earlier = self._cells.get(line.key)
        ended: list[ev.Event] = []
        if line.type == "started":
            if earlier and earlier[1].agent_id and earlier[1].agent_id != line.agent_id:
                # A retry: the first attempt never closes.
                ended.append(ev.Finished(self._session, self.at, "recovered", earlier[1].agent_id))
            label = line.label or f"agent {len(self._cells) + 1}"
            cell = WorkflowAgent(label=label, state="working", agent_id=line.agent_id)
            self._cells[line.key] = line.phase or "Agents", cell
        elif line.type in ("result", "failed") and earlier:
            earlier[1].state = "done" if line.type == "result" else "failed"
            if agent := earlier[1].agent_id:
                ending: Ending = "stop" if line.type == "result" else "error"
                ended.append(ev.Finished(self._session, self.at, ending, agent))
        return ended

    def summary(self) -> ev.WorkflowSeen:
        return ev.WorkflowSeen(
            self._session, self.at, self._run, phases=_phases([], self._cells.values())
        )


def snapshot_event(session: str, run: str, text: bytes, modified: float) -> ev.WorkflowSeen:
    snapshot = decode(_SNAPSHOT, text)
    cells = [
        (
            each.phase_title or "Agents",
            WorkflowAgent(
                label=each.label,
                state=_STATES.get(each.state, "stopped" if each.agent_id else "idle"),
                agent_id=each.agent_id,
            ),
        )
        for each in snapshot.workflow_progress
        if each.type == "workflow_agent"
    ]
    return ev.WorkflowSeen(
        session,
        unix_time(snapshot.timestamp) or modified,
        run,
        snapshot.workflow_name,
        phases=_phases([each.title for each in snapshot.phases], cells),
        outcome=WORKFLOW_OUTCOMES.get(snapshot.status, "failed"),
    )


def _phases(titles: list[str], cells: Iterable[tuple[str, WorkflowAgent]]) -> tuple[Phase, ...]:
    phases = {title: Phase(title=title) for title in titles}
    for title, cell in cells:
        phases.setdefault(title, Phase(title=title)).agents.append(cell)
    return tuple(phases.values())
