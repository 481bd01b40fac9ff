"""Finding a session by what a user types."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from sidelight.content.order import title_of
from sidelight.fleet.model import Session, State

T = TypeVar("T")
Facts = Mapping[str, Any]  # as in the public JSON: id, state, project, machine, branch, cwd, title


def find_sessions(sessions: Iterable[Session], wanted: str) -> list[Session]:
    return find(list(sessions), wanted, _facts)


def find(sessions: Sequence[T], wanted: str, facts: Callable[[T], Facts]) -> list[T]:
    """Those that match in the most exact way that any does. Ended ones count only if all are."""
    wanted = _plain(wanted)
    levels = [(_level(facts(session), wanted), session) for session in sessions]
    best = min((level for level, _ in levels if level is not None), default=None)
    found = [session for level, session in levels if level == best and best is not None]
    return [session for session in found if facts(session)["state"] != State.ENDED] or found


def _facts(session: Session) -> Facts:
    names = ("id", "state", "project", "machine", "branch", "cwd")
    return {name: getattr(session, name) for name in names} | {"title": title_of(session)}


def _level(facts: Facts, wanted: str) -> int | None:
    id, project, machine, branch, folder, title = (
        _plain(facts[name] or "") for name in ("id", "project", "machine", "branch", "cwd", "title")
    )
    place = f"{project}@{machine}" if machine else project
    everything = " ".join((place, branch, folder.rpartition("/")[2], title))
    tests = (
        wanted == id,
        wanted in (project, f"{project}@{machine}"),
        id.startswith(wanted),
        wanted in (branch, title) or f"/{folder}".endswith("/" + wanted.removeprefix("~/")),
        all(word in everything for word in wanted.replace("·", " ").split() or [wanted]),
    )
    return tests.index(True) if wanted and any(tests) else None


def _plain(text: str) -> str:
    """macOS may store a folder's accents apart from their letters."""
    return unicodedata.normalize("NFC", text.strip().casefold()).replace("\\", "/").rstrip("/")
