"""Codex's hooks and rollouts, over all its config directories."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from sidelight.fleet import events as ev
from sidelight.sources.base import Diagnostics
from sidelight.sources.codex import layout
from sidelight.sources.codex.compressed import tail_for
from sidelight.sources.codex.hooks import HOOK, Hook, hook_events
from sidelight.sources.codex.index import RolloutIndex
from sidelight.sources.codex.liveness import Liveness
from sidelight.sources.codex.prompts import unwrapped
from sidelight.sources.codex.records import TITLE, Payload
from sidelight.sources.codex.rollout import Rollout
from sidelight.sources.codex.session import CodexSession
from sidelight.sources.lines import FileState, state_of
from sidelight.sources.places import account_names, dir_holding, is_within
from sidelight.sources.processes import holders
from sidelight.sources.records import Unreadable, decode
from sidelight.sources.session import DEEPEST
from sidelight.sources.tail import Tail

Batches = Iterator[list[ev.Event]]

_FILES_PER_BATCH = 200
_BATCHES_BEFORE_A_HOOK = 8  # the rest of a long file waits for the next poll


@dataclass
class _File:
    tail: Tail
    stamp: FileState | None = None

    @property
    def is_behind(self) -> bool:
        """By size too, since Windows can freeze the time of a file that is held open."""
        return self.tail.is_midway or state_of(self.tail.path) != self.stamp


@dataclass
class _Followed:
    """A session, and the rollouts of all its threads."""

    session: CodexSession
    files: dict[str, dict[str, _File]] = field(default_factory=dict)  # by thread, then by rewind
    understood: bool | None = None


class CodexSource:
    def __init__(self, dirs: list[Path]) -> None:
        self.diagnostics = Diagnostics()
        self._accounts = account_names(dirs)
        self._roots = [home / name for home in dirs for name in layout.FOLDERS]
        self._index = RolloutIndex(dirs)
        self._followed: dict[str, _Followed] = {}
        self._owners: dict[str, str] = {}  # the session of each subagent
        self._liveness = Liveness()
        self._titles: dict[str, str] = {}
        self._title_files = [home / "session_index.jsonl" for home in dirs]
        self._title_tails: dict[Path, Tail] = {}
        self._held_back: list[ev.Event] = []
        self._problem: str | None = None

    @property
    def awaits_answer(self) -> bool:
        return self._liveness.awaits_answer

    def roots(self) -> list[Path]:
        return self._roots

    def scan(self, now: float, since: float) -> Batches:
        found = []
        paths = (Path(file) for home in self._accounts for file in layout.files_in(home))
        for count, path in enumerate(paths, 1):
            if (stamp := state_of(path)) and (thread := self._index.add(path)):
                found.append((stamp[0], thread, path))
            if count % _FILES_PER_BATCH == 0:
                yield []
        held = {path.name for path in holders("codex")} if found else set()
        found.sort(key=lambda entry: (entry[2].name in held, entry[0]), reverse=True)
        yield from self._read_titles()
        headless = []  # last, since only its parent can tell that one is a subagent
        for modified, thread, path in found:
            if modified < since and path.name not in held:
                continue
            if self._followed_with(thread) or layout.has_head(path):
                yield from self._read_session_of(thread)
            else:
                headless.append(thread)
        for thread in sorted(headless):  # ids rise with time
            yield from self._read_session_of(thread)
        yield list(self._liveness.events(now))
        if (problem := self._index.problem()) != self._problem:
            self._problem = problem
            yield [ev.DataSkipped("", now, "codex:storage", problem)]

    def changed(self, path: Path, now: float) -> Batches:
        if path.is_dir():  # a new day's first file may predate the watch on its directory
            for file in map(Path, layout.files_below(path)):
                if (stamp := state_of(file)) and stamp[0] > now - 60:
                    yield from self._read_file(file)
        elif layout.is_rollout(str(path)) and state_of(path):
            yield from self._read_file(path)

    def poll(self, now: float) -> Batches:
        """Needs no watcher: macOS may report nothing while Codex holds a file open."""
        yield self._take_held_back()
        yield from self._read_titles()
        live = {id for id in self._followed if self._liveness.is_live(id)}
        newest = [path for id in live for path in self._index.of(id)[-1:]]
        for path in list(self._index.new_files(now, newest)):
            yield from self._read_file(path)
        for id, followed in list(self._followed.items()):
            for thread in list(followed.files) if id in live else [id]:
                yield from self._read_session_of(thread)
        yield list(self._liveness.events(now))

    def hook(self, body: bytes, now: float) -> list[ev.Event]:
        try:
            hook = decode(HOOK, body)
        except Unreadable as error:
            raise self.diagnostics.refuse_hook(error) from error
        self.diagnostics.note_hook(now)
        session = self._follow(hook.session_id, hook.transcript_path, hooked=True).session
        session.hooked = True
        self._held_back += chain(*islice(self._read_rollout_of(hook), _BATCHES_BEFORE_A_HOOK))
        # The relay takes the one request among these events for the one that the hook waits on.
        earlier = [] if hook.hook_event_name == "PermissionRequest" else self._take_held_back()
        seen, *events = hook_events(hook, session, now)
        return [seen, *earlier, *events]

    def forget(self, session: str) -> None:
        id = session.removeprefix("codex:")
        if followed := self._followed.pop(id, None):
            for agent in followed.session.agents:
                self._owners.pop(agent, None)
        self._liveness.forget(id)

    def _take_held_back(self) -> list[ev.Event]:
        events, self._held_back = self._held_back, []
        return events

    def _follow(self, id: str, rollout: str | None, hooked: bool = False) -> _Followed:
        if id not in self._followed:
            self._followed[id] = _Followed(CodexSession(id, self._owners))
        session = self._followed[id].session
        if (hooked or session.account is None) and (home := dir_holding(rollout, self._accounts)):
            session.account = self._accounts[home]
        return self._followed[id]

    def _followed_with(self, thread: str) -> _Followed | None:
        followed = self._followed.get(self._owners.get(thread, thread))
        return followed if followed and thread in followed.files else None

    def _read_rollout_of(self, hook: Hook) -> Batches:
        """Only the rollout says who answers requests, and whether a plan or a goal is under way."""
        path = Path((hook.transcript_path or "").replace("\0", ""))
        is_ours = ".." not in path.parts and any(is_within(path, root) for root in self._roots)
        if is_ours and state_of(path):
            yield from self._read_file(path)
        yield from self._read_session_of(hook.agent_id or hook.session_id)

    def _read_file(self, path: Path) -> Batches:
        if thread := self._index.add(path):
            yield from self._read_session_of(thread)

    def _read_session_of(self, thread: str) -> Batches:
        if not (paths := self._index.of(thread)):
            return
        if followed := self._followed_with(thread):
            file = followed.files[thread].get(layout.rewind_of(paths[-1]))
            is_settled = followed.understood is not None and not followed.session.unread
            if file and file.tail.path == paths[-1] and not file.is_behind and is_settled:
                return
        elif root := self._root_of(thread):
            followed = self._follow(root, str(paths[-1]))
        else:
            return
        for events in self.diagnostics.guarding(self._read_family(followed, thread)):
            yield events
            if self._followed.get(followed.session.id) is not followed:  # forgotten meanwhile
                return

    def _read_family(self, followed: _Followed, thread: str) -> Batches:
        """Its root first, and every subagent before the totals are called known."""
        session = followed.session
        if thread != session.id:
            session.adopt(thread)
        yield from self._read_thread(followed, session.id)
        yield from self._read_thread(followed, thread)
        while session.unread:
            for child in sorted(session.unread):
                yield from self._read_thread(followed, child)
                session.unread.discard(child)
        files = list(followed.files.get(session.id, {}).values())
        understood = all(file.tail.understood for file in files)
        if files and files[-1].stamp and understood != followed.understood:
            followed.understood = understood
            at = session.written_at or files[-1].stamp[0]
            seen = session.seen(at, "file", title=self._titles.get(session.id))
            yield [seen, ev.FilesRead(session.key, at, understood)]

    def _read_thread(self, followed: _Followed, thread: str) -> Batches:
        session = followed.session
        for path in self._index.of(thread):
            files, rewind = followed.files.setdefault(thread, {}), layout.rewind_of(path)
            file = files.get(rewind)
            if file is None or file.tail.path != path:  # archiving moves it
                rollout = Rollout(session, thread, path)
                file = files[rewind] = _File(tail_for(path)(path, rollout.events, self.diagnostics))
            if file.is_behind:
                file.stamp = state_of(path)
                yield from file.tail.read()
                if file.stamp and thread == session.id:
                    self._liveness.written(session, self._index.of(thread)[-1], file.stamp[0])

    def _root_of(self, thread: str) -> str | None:
        """None for a file that is not ready, or is one of Codex's own background threads."""
        for _ in range(DEEPEST):
            if thread in self._owners:
                return self._owners[thread]
            try:
                head = layout.read_head(self._index.of(thread)[0])
            except (IndexError, OSError, Unreadable):
                head = Payload()
            if head is None or not layout.is_subagent(head):
                return thread if head else None
            if head.session_id and head.session_id != thread:
                return head.session_id
            if not (parent := layout.parent_of(head)):
                return None
            thread = parent
        return None

    def _read_titles(self) -> Batches:
        for path in self._title_files:
            if path not in self._title_tails and path.exists():
                self._title_tails[path] = Tail(path, self._title, self.diagnostics)
        for tail in list(self._title_tails.values()):
            yield from tail.read()

    def _title(self, line: bytes) -> list[ev.Event]:
        entry = decode(TITLE, line)
        title = self._titles[entry.id] = unwrapped(entry.thread_name) or entry.thread_name
        followed = self._followed.get(entry.id)
        if followed is None or followed.understood is None:
            return []
        return [followed.session.seen(followed.session.written_at, None, title=title)]
