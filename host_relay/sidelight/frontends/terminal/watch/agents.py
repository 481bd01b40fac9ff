"""A session's card, and its agents as a tree."""

from collections.abc import Iterator, Sequence

from sidelight.content import words
from sidelight.content.agents import AgentRow
from sidelight.content.parts import Link
from sidelight.content.session import Overview, Tile
from sidelight.content.states import LIVE
from sidelight.content.text import columns
from sidelight.frontends.terminal.watch.drawing import (
    BLANK,
    Line,
    Row,
    Span,
    bar,
    mark,
    message,
    muted,
    padded,
    room_in,
    width_of,
)
from sidelight.frontends.terminal.watch.protocol import SessionView
from sidelight.frontends.terminal.watch.sessions import searching

_DEEPEST = 6  # levels that are indented
_ROOM_FOR_MODELS = 76
_ROOM_FOR_ANSWERS = 60
_Entry = tuple[AgentRow | Tile, int]  # with its depth


def agent_key(id: str) -> str:
    return f"agent {id}"


def matches(search: str, *texts: str) -> bool:
    within = " ".join(texts).casefold()
    return all(word in within for word in search.casefold().split())


def session_card(view: SessionView, search: str, width: int) -> list[Line]:
    overview = view.overview
    title = (Span(overview.name.text, bold=True), muted(f"  {overview.about}"), *searching(search))
    is_roomy = width >= _ROOM_FOR_MODELS
    # The longest summary repeats the branch or the context.
    summaries = overview.summaries[-2:]
    lines = [Line(title, (muted(summaries[0 if is_roomy else -1]),))]
    if overview.prompt:
        lines.append(Line((muted("› "), muted(overview.prompt))))
    facts: tuple[Span, ...] = ()
    for fact in _facts(overview, 10 if is_roomy else 5):
        if facts and width_of((*facts, *fact)) + 6 > room_in(width):
            lines.append(Line(facts))
            facts = ()
        facts += (Span("   "), *fact) if facts else fact
    return [*lines, Line(facts), BLANK] if facts else [*lines, BLANK]


def agent_rows(view: SessionView, search: str, width: int, height: int) -> list[Row]:
    """Two lines each if they all fit so, and otherwise one."""
    entries = _entries(view)
    if search:
        entries = [(entry, 0) for entry, _ in entries if matches(search, *_searchable(entry))]
    is_tall = width >= _ROOM_FOR_MODELS and 2 * len(entries) <= height
    return _rows(entries, width, is_tall) or message("No agent matches", "Escape clears the search")


def flat_rows(agents: Sequence[AgentRow], width: int) -> list[Row]:
    return _rows([(agent, 0) for agent in agents], width, is_tall=False)


def _facts(overview: Overview, length: int) -> Iterator[tuple[Span, ...]]:
    if effort := overview.effort:
        yield muted("Effort "), Span("▮" * effort), Span("▯" * (5 - effort), "track")
    for gauge in overview.gauges:
        yield (
            muted(f"{gauge.label} "),
            *bar(gauge.percent, gauge.tint, length),
            Span(f" {gauge.value}"),
        )
    if advisor := overview.advisor:
        yield (
            muted(f"{advisor.title} "),
            Span(advisor.doing, advisor.state or "text"),
            muted(" · " * bool(advisor.note)),
            muted(advisor.note),
        )


def _entries(view: SessionView) -> list[_Entry]:
    """The open request, then the tree, with each workflow's agents gathered under it."""
    tiles = view.overview.tiles
    workflows = {tile.link: tile for tile in tiles if tile.kind == "workflow"}
    entries: list[_Entry] = [(tile, 0) for tile in tiles if tile.kind == "request"]
    gathered: dict[Link | None, list[_Entry]] = {link: [] for link in workflows}
    group = None
    for agent in view.tree.rows:
        if agent.depth <= 1:
            group = gathered.get(agent.begun_by)
        if group is None:
            entries.append((agent, agent.depth))
        else:
            group.append((agent, agent.depth + 1))
    for link, tile in workflows.items():
        entries += [(tile, 1), *gathered[link]]
    return entries


def _searchable(entry: AgentRow | Tile) -> tuple[str, ...]:
    more = (entry.name, entry.model) if isinstance(entry, AgentRow) else ()
    return entry.title, entry.doing.text, words.state(entry.state or "idle"), *more


def _rows(entries: Sequence[_Entry], width: int, is_tall: bool) -> list[Row]:
    numbers = [_number(entry) for entry, _ in entries]
    digits = max(map(len, numbers), default=0)
    guides = _guides([min(depth, _DEEPEST) for _, depth in entries])
    labels = [_label(entry) for entry, _ in entries]
    longest = (
        len(guide) + columns(label) for (guide, _), label in zip(guides, labels, strict=True)
    )
    share = min(max(longest, default=0), room_in(width) * 2 // 5)
    rows = []
    for index, (entry, _) in enumerate(entries):
        guide, below = guides[index]
        doing = Span(entry.doing, _doing_colour(entry))
        time = muted(entry.time if isinstance(entry, AgentRow) else entry.note)
        lead = (muted(f"{numbers[index]:>{digits}} "), Span(guide, "track"), mark(entry.state))
        title = Span(f"{labels[index]}  ", bold=entry.state in LIVE)
        if isinstance(entry, Tile) and entry.kind == "request":
            lines = [Line((*lead, title, doing), (time,), "alert")]
        elif is_tall:
            indent = Span(" " * (digits + 1) + below, "track")
            lines = [
                Line((*lead, *_title(entry)), (time,), "card"),
                Line((indent, doing), _spent(entry), "card"),
            ]
        elif width < _ROOM_FOR_ANSWERS and entry.state == "done":
            lines = [Line((*lead, title._replace(text=labels[index])), (time,), "card")]
        else:
            label = padded(labels[index], max(4, share - len(guide)))
            left = (*lead, title._replace(text=f"{label}  "), doing)
            lines = [Line(left, _ending(entry, width), "card")]
        rows.append(Row(_key(entry, index), lines, entry.link))
    return rows


def _ending(entry: AgentRow | Tile, width: int) -> tuple[Span, ...]:
    """Of a row of one line. The card above has the main thread's model."""
    if isinstance(entry, Tile):
        return ()
    if width < _ROOM_FOR_MODELS or entry.id == "":
        return (muted(entry.time),)
    return muted(words.join(entry.model, entry.effort)), Span(entry.time, "muted", columns=8)


def _guides(depths: Sequence[int]) -> list[tuple[str, str]]:
    """For each row of a tree, the lines that lead to it, and those that pass under it."""
    guides = []
    continues: set[int] = set()  # the depths that have a later row under the same parent
    for depth in reversed(depths):
        rails = ["│ " if level in continues else "  " for level in range(1, depth + 2)]
        branch = "├ " if depth in continues else "└ "
        guides.append(("".join(rails[: depth - 1]) + branch if depth else "", "".join(rails)))
        continues = {level for level in continues if level < depth} | {depth}
    return guides[::-1]


def _key(entry: AgentRow | Tile, index: int) -> str:
    if isinstance(entry, Tile):
        return f"{entry.kind} {entry.id}"
    return f"unstarted {index}" if entry.id is None else agent_key(entry.id)


def _number(entry: AgentRow | Tile) -> str:
    return str(entry.number) if isinstance(entry, AgentRow) and entry.number is not None else ""


def _label(entry: AgentRow | Tile) -> str:
    return entry.type if isinstance(entry, AgentRow) and entry.id == "" else entry.title


def _title(entry: AgentRow | Tile) -> tuple[Span, ...]:
    label = _label(entry)
    kind = entry.type if isinstance(entry, AgentRow) and entry.type not in label else ""
    return Span(label, bold=True), muted(f"  {kind}")


def _doing_colour(entry: AgentRow | Tile) -> str:
    return entry.state if entry.state in (*LIVE, "failed", "refused") and entry.state else "muted"


def _spent(entry: AgentRow | Tile) -> tuple[Span, ...]:
    if isinstance(entry, Tile):
        return ()
    return (muted(words.join(entry.model, entry.effort, entry.tokens, entry.cost)),)
