"""Names that tell sessions apart, and go on doing so when they are cut to fit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from sidelight.content.order import is_listed, title_of
from sidelight.content.snapshot import Snapshot
from sidelight.content.text import ELLIPSIS, Measure, columns, cut, one_line
from sidelight.fleet.model import Session

_LONGEST = 200  # characters that are worth comparing
_BETWEEN = " · "


class Name(Struct, frozen=True):
    text: str  # the project and the tag together
    project: str  # "project@machine" for a remote one
    tag: str  # its given name, else what tells it from others of its project; may be empty
    number: int


def session_names(snapshot: Snapshot) -> dict[str, Name]:
    """By key. A listed session need differ only from the others that are listed."""
    projects: defaultdict[str, list[Session]] = defaultdict(list)
    for session in snapshot.sessions.values():
        projects[_project(session)].append(session)
    names = {}
    for project, group in projects.items():
        tags = _tags(group)
        if len(group) > 1:
            listed = [session for session in group if is_listed(session, snapshot.now)]
            tags |= _tags(listed) if len(listed) < len(group) else {}
        for session in group:
            tag = tags[session.key]
            text = project + _BETWEEN + tag if tag else project
            names[session.key] = Name(text, project, tag, session.number)
    return names


def fit_names(
    shown: Sequence[Name], among: Iterable[Name], room: int, measure: Measure = columns
) -> list[str]:
    """Each of `shown` within `room`, keeping the part in which it differs from those `among`."""
    tags: defaultdict[str, list[str]] = defaultdict(list)
    for name in among:
        tags[name.project].append(name.tag)
    texts = []
    for name in shown:
        if not name.tag:
            texts.append(_cut_apart(name.project, tags, room, measure))
            continue
        share = max(room * 2 // 5, room - measure(_BETWEEN + name.tag))
        head = _cut_apart(name.project, tags, share, measure) + _BETWEEN
        if measure(head + name.tag) > room and room < 14 * measure("n"):
            head = ""  # where only one of them can be read, the tag is what tells them apart
        texts.append(head + _cut_apart(name.tag, tags[name.project], room - measure(head), measure))
    uses = Counter(texts)
    for index, (text, name) in enumerate(zip(texts, shown, strict=True)):
        if uses[text] > 1:
            number = f" #{name.number}"
            texts[index] = cut(text, room - measure(number), measure) + number
    return texts


def _project(session: Session) -> str:
    project = one_line(session.project or session.client_name, _LONGEST)
    return f"{project}@{one_line(session.machine, _LONGEST)}" if session.machine else project


def _tags(group: list[Session]) -> dict[str, str]:
    """For each, the first of its given name, branch and title that no other ends up with."""
    given = {session.key: one_line(session.name, _LONGEST) for session in group}
    if len(group) <= 1:
        return given
    branches = {session.key: session.branch for session in group}
    titles = {session.key: title_of(session) for session in group}
    settled: dict[str, str] = {}
    for source in (given, branches, titles):
        rest = {key: one_line(text, _LONGEST) for key, text in source.items() if key not in settled}
        uses = Counter([*rest.values(), *settled.values()])
        settled |= {key: text for key, text in rest.items() if text and uses[text] == 1}
    return {session.key: settled.get(session.key, f"#{session.number}") for session in group}


def _cut_apart(text: str, others: Iterable[str], room: int, measure: Measure) -> str:
    """Cut its end, unless that is where it differs from the others: then cut its start."""
    short = cut(text, room, measure)
    kept = short.removesuffix(ELLIPSIS)
    alike = [other for other in others if short != text != other and other.startswith(kept)]
    if not alike or not short:
        return short
    same = max(_shared(text, other) for other in alike)
    start = min(same, len(text) - 1)
    # Go back as far as still shows the end, and to the start of a word if the difference shows.
    while start and measure(ELLIPSIS + text[start - 1 :]) <= room:
        start -= 1
    word = next((at + 1 for at in range(start - 1, -1, -1) if not text[at].isalnum()), 0)
    if measure(ELLIPSIS + text[word : same + 1] + ELLIPSIS) <= room:
        start = word
    return cut(ELLIPSIS * (start > 0) + text[start:].lstrip(), room, measure)


def _shared(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
