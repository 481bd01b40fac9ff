"""What has happened across all sessions, newest first."""

from zlib import crc32

from msgspec import Struct

from sidelight.content.doing import asking
from sidelight.content.family import agent_type
from sidelight.content.names import Name, session_names
from sidelight.content.parts import EVERYTHING, Link, Missing, Phrase, Screen
from sidelight.content.snapshot import Snapshot
from sidelight.content.text import one_line
from sidelight.fleet.model import MAIN, Moment

# A mark's state, and what happened.
_KINDS = {
    "prompt": (None, "prompted"),
    "request": ("needs_you", "asked"),
    "done": ("done", "done"),
    "failed": ("failed", "failed"),
    "refused": ("refused", "refused"),
    "stopped": ("stopped", "stopped"),
    "spawned": ("working", "started"),
    "workflow": ("working", "started a workflow"),
    "compacted": ("idle", "compacted its context"),
    "ended": ("ended", "ended"),
}


class MomentRow(Struct, kw_only=True):
    id: str  # short, and stable as later moments come
    at: float
    time: str
    state: str | None  # None for a prompt
    name: Name
    phrase: Phrase  # what happened; where there is little room, its subject will do
    question: Phrase | None  # of a request that is still open
    link: Link


class Timeline(Screen):
    total: int
    rows: list[MomentRow]


def timeline(snapshot: Snapshot, part: slice = EVERYTHING) -> Timeline:
    moments = [it for it in reversed(snapshot.timeline) if it.session in snapshot.sessions]
    if not moments:
        raise Missing("Nothing yet", "Prompts, requests and endings show here.")
    names = session_names(snapshot)
    rows = [_row(snapshot, moment, names[moment.session]) for moment in moments[part]]
    return Timeline(total=len(moments), rows=rows)


def _row(snapshot: Snapshot, moment: Moment, name: Name) -> MomentRow:
    session = snapshot.sessions[moment.session]
    agent = session.agents.get(moment.agent_id) if moment.agent_id != MAIN else None
    link = Link("agent", session.key, agent.id) if agent else Link("session", session.key)
    requests = session.requests if moment.kind == "request" and not session.stale_since else []
    origin = moment.at, moment.agent_id
    request = next((it for it in requests if (it.opened, it.agent_id) == origin), None)
    state, verb = _KINDS[moment.kind]
    what, text = (
        f"{agent_type(agent)} {verb}" if agent else verb.capitalize(),
        one_line(moment.text),
    )
    if text:
        what = "" if not agent and moment.kind in ("prompt", "done") else f"{what}: "
    return MomentRow(
        id=f"m{crc32(repr((session.number, *origin)).encode()) % 4096:x}",
        at=moment.at,
        time=snapshot.when(moment.at),
        state=state,
        name=name,
        phrase=Phrase(what, text, kind="run" if moment.kind == "request" else "other"),
        question=asking(request) if request else None,
        link=Link("request", session.key, item=request.id) if request else link,
    )
