"""Whether Codex still has a session open, which it shows by holding its rollout."""

import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import psutil

from sidelight.fleet import events as ev
from sidelight.sources.codex import Codex
from sidelight.sources.codex.session import CodexSession
from sidelight.sources.codex.writer_locks import was_abandoned
from sidelight.sources.processes import (
    SURVEY_SECONDS,
    UNHELD_SECONDS,
    Holder,
    TerminalClient,
    commands_below,
    holders,
    is_shared_server,
    terminal_clients,
)
from sidelight.sources.tool_forms import MARK

_CLOCK_SLACK_SECONDS = 1.5
_STARTING_SECONDS = 3.0  # a command that needs nobody's consent has begun by then
_TERMINAL_UI = "codex-tui"


@dataclass
class _Watch:
    session: CodexSession
    path: Path
    modified: float
    holder: Holder | None = None
    terminals: list[int] = field(default_factory=list)  # that may show it, if the daemon runs it
    is_detached: bool = False  # the daemon runs it, and its terminal has gone


class Liveness:
    def __init__(self) -> None:
        self._watches: dict[str, _Watch] = {}  # of the sessions that have not ended
        self._surveyed = float("-inf")

    @property
    def awaits_answer(self) -> bool:
        return any(watch.session.asked for watch in self._watches.values())

    def is_live(self, id: str) -> bool:
        return id in self._watches

    def written(self, session: CodexSession, path: Path, modified: float) -> None:
        watch = self._watches.setdefault(session.id, _Watch(session, Path(), modified))
        if watch.path != path or watch.is_detached:
            self._surveyed = float("-inf")
        watch.path, watch.modified = path, modified

    def forget(self, id: str) -> None:
        self._watches.pop(id, None)

    def events(self, now: float) -> Iterator[ev.Event]:
        watches = self._watches.values()
        died = any(not holder.alive for holder in {w.holder for w in watches if w.holder})
        died |= not all(map(psutil.pid_exists, {pid for w in watches for pid in w.terminals}))
        # Being alive is not enough: a daemon lives on after it has closed a session.
        if watches and (died or abs(now - self._surveyed) >= SURVEY_SECONDS):
            self._surveyed = now
            yield from self._survey(now)
        for watch in list(watches):
            session = watch.session
            yield from _requests(watch, now)
            # The daemon finishes a turn by itself, but nobody is there to answer or to go on.
            if watch.is_detached and (session.waits_for_user or not session.running):
                yield self._end(watch, ev.Exited(session.key, now))

    def _survey(self, now: float) -> Iterator[ev.Event]:
        watches = [(watch, watch.path.resolve()) for watch in self._watches.values()]
        held = holders("codex")
        if any(watch.holder and path not in held for watch, path in watches):
            held = holders("codex") | held  # one look can miss a file
        is_daemon = cache(lambda pid: is_shared_server(pid, Codex.server_flag))
        terminals = cache(lambda: terminal_clients("codex", Codex.headless))
        for watch, path in watches:
            if holder := held.get(path):
                yield from _held(watch, holder)
                if watch.session.originator == _TERMINAL_UI and is_daemon(holder.pid):
                    _find_terminals(watch, terminals())
            elif exit := _exit_of(watch, now):
                yield self._end(watch, exit)

    def _end(self, watch: _Watch, exit: ev.Exited) -> ev.Exited:
        session = watch.session
        del self._watches[session.id]
        for open_now in (session.asked, session.escalated, session.running):
            open_now.clear()
        return exit


def _held(watch: _Watch, holder: Holder) -> Iterator[ev.Event]:
    session, before, watch.holder = watch.session, watch.holder, holder
    if before is None or before.pid != holder.pid:
        yield from holder.outlived(session.key, session.agents)
        # Not `now`, which would revive a session whose SessionEnd has just come.
        yield session.seen(session.written_at, None, pid=holder.pid)
        yield ev.StatusRead(session.key, session.written_at, "alive")


def _exit_of(watch: _Watch, now: float) -> ev.Exited | None:
    """For a session whose rollout no process in sight holds."""
    session, quiet = watch.session, now - watch.modified
    # Leaving a prompt unanswered, as by closing the terminal, is no failure.
    in_mid_work = not session.waits_for_user
    if watch.holder and not watch.holder.alive:
        return ev.Exited(session.key, now, killed=in_mid_work)
    if watch.holder:  # Windows can leave a file out of the list for a long while
        is_closed = sys.platform != "win32" or (quiet > UNHELD_SECONDS and not session.running)
        return ev.Exited(session.key, now) if is_closed else None
    if was_abandoned(session, watch.path):
        return ev.Exited(session.key, session.written_at, in_mid_work and not session.escalated)
    if not session.hooked and quiet > UNHELD_SECONDS:
        return ev.Exited(session.key, session.written_at)
    return None


def _find_terminals(watch: _Watch, terminals: list[TerminalClient]) -> None:
    """A terminal in another folder may show it too, so only a change, or none at all, is proof."""
    session = watch.session
    near = [t.pid for t in terminals if t.is_in(session.cwd) or session.id in t.arguments]
    watch.is_detached = not near and (watch.is_detached or bool(watch.terminals) or not terminals)
    watch.terminals = near


def _requests(watch: _Watch, now: float) -> Iterator[ev.Event]:
    """Codex records no permission prompt, and no "yes" to one. But it then starts the command."""
    session = watch.session
    while session.escalated and now - session.escalated[0].at > _STARTING_SECONDS:
        request = session.escalated.popleft()
        if not session.hooked and not _is_running(request, watch.holder):
            session.asked.append(request)
            yield request
    for request in list(session.asked):
        if _is_running(request, watch.holder):
            session.asked.remove(request)
            yield ev.RequestClosed(session.key, now, request.id)


def _is_running(request: ev.RequestOpened, holder: Holder | None) -> bool:
    if holder is None or request.use.kind != "run":
        return False
    command = request.use.content.text.partition(f"\n{MARK}")[0]
    # A shell hands its process over to its last command.
    return any(
        words[-1] == command or command.endswith((" ".join(words), shlex.join(words)))
        for words in commands_below(holder.pid, request.at - _CLOCK_SLACK_SECONDS)
        if words
    )
