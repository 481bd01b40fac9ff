"""A request that waits on the user, in full. Two different ones never read the same."""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from sidelight.content import words
from sidelight.content.blocks import input_blocks
from sidelight.content.doing import asking
from sidelight.content.exact import other_scripts, visible
from sidelight.content.family import agent_name
from sidelight.content.names import Name, session_names
from sidelight.content.order import by_urgency
from sidelight.content.parts import HIDDEN, Block, BlockStyle, Link, Missing, Phrase, Screen
from sidelight.content.plan import plan_blocks
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import session_state
from sidelight.content.text import one_line
from sidelight.fleet.model import MAIN, Question, Request, Session, State
from sidelight.fleet.requests import fingerprint

Obstacle = Literal["offline", "terminal", "hidden", "too_long"]

# Why a request cannot be allowed from here.
OBSTACLES: dict[Obstacle, str] = {
    "offline": "No news from its machine",
    "terminal": "Answer in the terminal",
    "hidden": "Hidden: allow it in the terminal",
    "too_long": "Too long: allow it in the terminal",
}
_VERBS = {"permission": "allow", "plan": "approve", "question": "send"}
_HOME = re.compile(r"^(/home/[^/]+|/Users/[^/]+|/root|[A-Za-z]:\\Users\\[^\\]+)(?=[/\\]|$)")


class FullRequest(Screen):
    """Show all of `tool` and `blocks` before offering to allow it, and wrap no line unmarked."""

    session: str
    id: str
    fingerprint: str  # of what this says; an allow must quote it
    kind: Literal["permission", "question", "plan"]
    verb: str  # "allow", "approve" or "send"
    name: Name
    client: str
    agent: str  # the subagent that asks, or empty
    folder: str
    tool: str  # "Bash", "Question", or "Plan" with a code that differs whenever its text does
    description: str  # the agent's own, which proves nothing
    question: Phrase  # "Run npm test?"
    size: str  # "80 lines added"
    outline: list[Block]  # what stands out in it, to open a long one with
    blocks: list[Block]
    questions: list[Question]  # empty unless they can be answered by picking options
    obstacle: Obstacle | None
    why_not: str  # the obstacle in words
    opened_at: float
    place: str  # "2 of 3" while others wait
    others: int
    following: Link | None  # the next in the queue
    failures: str  # "blog failed": unread trouble elsewhere, which this screen would hide


def request_queue(snapshot: Snapshot, offers: Iterable[str] = ()) -> list[tuple[Session, Request]]:
    """Those on offer, in the gate's order, and then the others, oldest first."""
    places = {id: place for place, id in enumerate(offers)}
    pairs = [(session, it) for session in snapshot.sessions.values() for it in session.requests]
    return sorted(pairs, key=lambda pair: (places.get(pair[1].id, len(places)), pair[1].opened))


def chosen_options(request: FullRequest, choices: Iterable[Iterable[int]]) -> list[Block]:
    """Each question with what was picked for it, to confirm."""
    blocks = []
    for question, picks in zip(request.questions, choices, strict=False):
        blocks.append(Block("prose", question.text))
        blocks += [Block("heading", f"✓ {question.options[pick][0]}") for pick in picks]
    return blocks


def full_request(snapshot: Snapshot, key: str | None = None, id: str | None = None) -> FullRequest:
    """Without an id, the oldest of that session or of all."""
    queue = request_queue(snapshot)
    places = [
        place
        for place, (session, request) in enumerate(queue)
        if key in (None, session.key) and id in (None, request.id)
    ]
    if not places and queue:
        raise Missing("Request closed", "It no longer waits on you.")
    if not places:
        raise Missing("No requests", "Nothing waits on you.")
    session, request = queue[places[0]]
    other, following = queue[(places[0] + 1) % len(queue)]
    agent = session.agents.get(request.agent_id) if request.agent_id != MAIN else None
    blocks, obstacle = _blocks(snapshot, session, request), _obstacle(snapshot, session, request)
    names = session_names(snapshot)
    return FullRequest(
        session=session.key,
        id=request.id,
        fingerprint=fingerprint(request),
        kind=request.kind,
        verb=_VERBS[request.kind],
        name=names[session.key],
        client=session.client_name,
        agent=agent_name(agent) if agent else "",
        folder=one_line(_HOME.sub("~", request.cwd or session.cwd or "")),
        tool=_tool(request),
        description=one_line(request.description),
        question=asking(request),
        size=_size(blocks),
        outline=_outline(blocks),
        blocks=blocks,
        questions=[_question(question) for question in request.questions if not obstacle],
        obstacle=obstacle,
        why_not=OBSTACLES[obstacle] if obstacle else "",
        opened_at=request.opened,
        place=f"{places[0] + 1} of {len(queue)}" if len(queue) > 1 else "",
        others=len(queue) - 1,
        following=Link("request", other.key, item=following.id) if len(queue) > 1 else None,
        failures=_failures(snapshot, names),
    )


def _obstacle(snapshot: Snapshot, session: Session, request: Request) -> Obstacle | None:
    if session.stale_since:
        return "offline"
    has_options = request.questions and all(question.options for question in request.questions)
    if request.kind == "question" and not has_options:
        return "terminal"
    return "hidden" if snapshot.privacy else "too_long" if request.content.cut else None


def _blocks(snapshot: Snapshot, session: Session, request: Request) -> list[Block]:
    folder = request.cwd or session.cwd or ""
    has_moved = request.kind == "permission" and folder not in ("", session.cwd)
    places = (session.machine and f"On {session.machine}", has_moved and f"Runs in {folder}")
    blocks = [Block("field", visible(place, is_code=True)) for place in places if place]
    if snapshot.privacy:
        return [*blocks, HIDDEN]
    if not request.tool:
        return [*blocks, Block("note", "Only the terminal shows what it asks.")]
    kind = "edit" if request.tool_kind == "edit" else request.kind
    blocks += _content(kind, request.content.text, folder)
    if request.content.cut:
        blocks.append(Block("note", f"… {words.count(request.content.cut, 'more character')}"))
    return blocks


@lru_cache(maxsize=8)
def _content(kind: str, text: str, folder: str) -> list[Block]:
    body: BlockStyle = "code" if kind in ("permission", "edit") else "prose"
    blocks = []
    for block in input_blocks(text.split("\n"), body, kind == "edit"):
        is_plan = kind == "plan" and block.style == "prose"
        blocks += (
            plan_blocks(block.text) if is_plan else [_exact(block.style, _inside(block, folder))]
        )
    if not text or not blocks:
        blocks = [Block("note", "No input")]
    scripts = other_scripts(folder + "".join(block.text for block in blocks))
    if scripts and kind != "plan":
        blocks.append(
            Block("note", f"Not all ASCII: {', '.join(scripts[:4])} {_code(text, folder)}")
        )
    return blocks


def _code(*texts: str) -> str:
    """Formatting, and any font, may draw two different texts alike. This tells them apart."""
    return "#" + hashlib.sha256(ascii(texts).encode()).hexdigest()[:8]


def _tool(request: Request) -> str:
    if request.kind == "plan":
        return f"Plan {_code(request.content.text)}" if request.content.text else "Plan"
    is_named = request.kind == "permission" and request.tool
    return visible(request.tool, is_code=True) if is_named else request.kind.title()


def _exact(style: BlockStyle, text: str) -> Block:
    return Block(style, "\n".join(visible(line, style != "prose") for line in text.split("\n")))


def _inside(block: Block, folder: str) -> str:
    """A file in the folder is named from there, unless that could read as anything else."""
    inside = block.text[len(folder) + 1 :]
    is_inside = block.style == "field" and folder and block.text.startswith(folder)
    separator = "\\" if "\\" in folder else "/"
    if is_inside and block.text[len(folder) :].startswith(separator):
        return inside if re.fullmatch(r"[\w.][^\s:]*", inside) else block.text
    return block.text


def _question(question: Question) -> Question:
    options = tuple((visible(label), visible(note)) for label, note in question.options)
    return Question(_exact("prose", question.text).text, options, question.multiple)


def _outline(blocks: list[Block]) -> list[Block]:
    """Its fields, which name files and options such as leaving the sandbox, then its start."""
    named = [block for block in blocks if block.style == "field"]
    first = next((block for block in blocks if block.style in ("heading", "code", "prose")), None)
    is_edit = any(block.style in ("added", "removed") for block in blocks)
    start = [Block(first.style, first.text.partition("\n")[0])] if first and not is_edit else []
    return sorted(named, key=lambda block: ": " not in block.text) + start


def _size(blocks: list[Block]) -> str:
    def lines(*styles: str) -> int:
        return sum(block.text.count("\n") + 1 for block in blocks if block.style in styles)

    if added_or_removed := [(lines(it), it) for it in ("added", "removed") if lines(it)]:
        return ", ".join(f"{words.count(n, 'line')} {style}" for n, style in added_or_removed)
    count = lines("code", "prose", "heading")
    return words.count(count, "line") if count else ""


def _failures(snapshot: Snapshot, names: dict[str, Name]) -> str:
    failed = by_urgency(
        session
        for session in snapshot.sessions.values()
        if session_state(session) in (State.FAILED, State.REFUSED)
        and session.unread
        and not (session.muted or session.dismissed)
    )
    if len(failed) == 1:
        return f"{names[failed[0].key].text} {failed[0].state}"
    return f"{len(failed)} sessions failed" if failed else ""
