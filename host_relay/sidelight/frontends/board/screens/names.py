"""Names that tell sessions apart, and go on doing so when they are cut to fit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from sidelight.content.text import ELLIPSIS, Measure, clean, cut, drawable
from sidelight.fleet.model import Session
from sidelight.fleet.order import title_of

_LONGEST = 200  # characters that are worth comparing
_BETWEEN = " · "


def fitted_names(
    shown: Sequence[Session], fleet: Iterable[Session], room: int, measure: Measure, privacy: bool
) -> list[str]:
    """The project, and for sessions that share one their given name, else branch, else title."""
    siblings: defaultdict[tuple[str | None, str | None], list[Session]] = defaultdict(list)
    for each in fleet:
        siblings[each.project, each.machine].append(each)
    projects = {_project(group[0]) for group in siblings.values()}
    groups = {(each.project, each.machine) for each in shown}
    tags = {group: _tags(siblings[group], privacy) for group in groups}
    names = []
    for session in shown:
        rivals = tags[session.project, session.machine]
        project, tag = _project(session), rivals[session.key]
        if not tag:
            names.append(_cut_apart(project, projects, room, measure))
            continue
        share = max(room * 2 // 5, room - measure(_BETWEEN + tag))
        head = _cut_apart(project, projects, share, measure) + _BETWEEN
        if measure(head + tag) > room and room < 14 * measure("n"):
            head = ""  # where only one of them can be read, the tag is what tells them apart
        names.append(head + _cut_apart(tag, rivals.values(), room - measure(head), measure))
    twins = Counter(names)
    for index, (name, session) in enumerate(zip(names, shown, strict=True)):
        if twins[name] > 1:
            number = f" #{session.number}"
            names[index] = cut(name, room - measure(number), measure) + number
    return names


@lru_cache(maxsize=4096)
def _label(text: str | None) -> str:
    return drawable(clean(text[:_LONGEST])) if text else ""


def _project(session: Session) -> str:
    project = _label(session.project or session.client_name)
    return f"{project}@{_label(session.machine)}" if session.machine else project


def _tags(group: list[Session], privacy: bool) -> dict[str, str]:
    """For each, the first of its descriptions that no other of the group ends up with."""
    tags = {each.key: _label(each.name) for each in group}
    if len(group) == 1:
        return tags
    branches = {each.key: each.branch for each in group}
    titles = {each.key: None if privacy else title_of(each) for each in group}
    settled: dict[str, str] = {}
    for source in (tags, branches, titles):
        rest = {key: _label(text) for key, text in source.items() if key not in settled}
        uses = Counter([*rest.values(), *settled.values()])
        settled |= {key: text for key, text in rest.items() if text and uses[text] == 1}
    return {each.key: settled.get(each.key, f"#{each.number}") for each in group}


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
