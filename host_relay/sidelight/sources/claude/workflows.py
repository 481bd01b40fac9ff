"""A workflow's phases: from its journal while it runs, and from its snapshot after."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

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
        self._slots: dict[str, ev.WorkflowAgentSeen] = {}
        self.at = 0.0  # its lines carry no time; the reader supplies the file's

    def events(self, text: bytes) -> list[ev.Event]:
        line, key, at = decode(_JOURNAL_LINE, text), self._session, self.at
        earlier = self._slots.get(line.key)
        ending: Ending
        if line.type == "started":
            label, phase = line.label or f"agent {len(self._slots) + 1}", line.phase or "Agents"
            slot = ev.WorkflowAgentSeen(
                key, at, self._run, line.key, phase, label, "working", line.agent_id
            )
            ending = "recovered"  # on a retry, the first attempt never closes
        elif line.type in ("result", "failed") and earlier:
            slot = replace(earlier, at=at, state="done" if line.type == "result" else "failed")
            ending = "stop" if line.type == "result" else "error"
        else:
            return [ev.WorkflowSeen(key, at, self._run)]
        self._slots[line.key] = slot
        if earlier and earlier.agent and (slot.state != "working" or earlier.agent != slot.agent):
            return [ev.Finished(key, at, ending, earlier.agent), slot]
        return [slot]


def snapshot_event(session: str, run: str, text: bytes, modified: float) -> ev.WorkflowSeen:
    snapshot = decode(_SNAPSHOT, text)
    cells = [
        (
            step.phase_title or "Agents",
            WorkflowAgent(
                label=step.label,
                state=_STATES.get(step.state, "stopped" if step.agent_id else "idle"),
                agent_id=step.agent_id,
            ),
        )
        for step in snapshot.workflow_progress
        if step.type == "workflow_agent"
    ]
    return ev.WorkflowSeen(
        session,
        unix_time(snapshot.timestamp) or modified,
        run,
        snapshot.workflow_name,
        phases=_phases([phase.title for phase in snapshot.phases], cells),
        outcome=WORKFLOW_OUTCOMES.get(snapshot.status, "failed"),
    )


def _phases(titles: list[str], cells: Iterable[tuple[str, WorkflowAgent]]) -> tuple[Phase, ...]:
    phases = {title: Phase(title=title) for title in titles}
    for title, cell in cells:
        phases.setdefault(title, Phase(title=title)).agents.append(cell)
    return tuple(phases.values())
