"""Whether Codex still has a session open, which it shows by holding its rollout."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sidelight.fleet import events as ev
from sidelight.sources.codex.session import CodexSession
from sidelight.sources.processes import (
    SURVEY_SECONDS,
    UNHELD_SECONDS,
    Holder,
    commands_below,
    holders,
)

_CLOCK_SLACK_SECONDS = 1.5


@dataclass
class _Watch:
    session: CodexSession
    path: Path
    modified: float
    holder: Holder | None = None
    ended: bool = False


class Liveness:
    def __init__(self) -> None:
        self._watches: dict[str, _Watch] = {}
        self._surveyed = float("-inf")

    @property
    def awaits_answer(self) -> bool:
        return any(watch.session.asked and not watch.ended for watch in self._watches.values())

    def written(self, session: CodexSession, path: Path, modified: float) -> None:
        watch = self._watches.get(session.id)
        if watch is None or watch.ended:
            watch = self._watches[session.id] = _Watch(session, path, modified)
            self._surveyed = float("-inf")
        watch.path, watch.modified = path, modified

    def forget(self, id: str) -> None:
        self._watches.pop(id, None)

    def events(self, now: float) -> Iterator[ev.Event]:
        watches = [watch for watch in self._watches.values() if not watch.ended]
        running = {watch.holder for watch in watches if watch.holder}
        died = any(not holder.alive for holder in running)
        # Being alive is not enough: a daemon lives on after it has closed a session.
        if watches and (died or abs(now - self._surveyed) >= SURVEY_SECONDS):
            self._surveyed, held = now, holders("codex")
            for watch in watches:
                yield from _judge(watch, held.get(watch.path.resolve()), now)
        for watch in watches:
            if watch.holder and watch.session.asked:
                yield from _allowed(watch.session, watch.holder.pid, now)


def _judge(watch: _Watch, holder: Holder | None, now: float) -> Iterator[ev.Event]:
    session, before, watch.holder = watch.session, watch.holder, holder
    if holder and (before is None or before.pid != holder.pid):
        yield from holder.outlived(session.key, session.agents)
        # Not `now`, which would revive a session whose SessionEnd has just come.
        yield ev.StatusRead(session.key, session.written_at, "alive")
    elif not holder and (before or (not session.hooked and now - watch.modified > UNHELD_SECONDS)):
        watch.ended = True
        yield ev.Exited(session.key, now if before else session.written_at)


def _allowed(session: CodexSession, pid: int, now: float) -> Iterator[ev.Event]:
    """Codex says nothing of a "yes" in the terminal until the command ends, but it starts it."""
    for ask in list(session.asked):
        command = ask.use.content.text
        for words in commands_below(pid, ask.at - _CLOCK_SLACK_SECONDS):
            # A shell hands its process over to its last command.
            spellings = (" ".join(words), shlex.join(words)) if words else ()
            if words[-1:] == [command] or command.endswith(spellings):
                session.asked.remove(ask)
                yield ev.RequestClosed(session.key, now, ask.id)
                break
