"""Codex's past sessions, replayed from their rollouts."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sidelight.fleet.events import Event
from sidelight.sources.archive import Recording, recordings_of, replayed
from sidelight.sources.codex import layout
from sidelight.sources.codex.compressed import tail_for
from sidelight.sources.codex.rollout import Rollout
from sidelight.sources.codex.session import CodexSession
from sidelight.sources.records import Unreadable
from sidelight.sources.session import DEEPEST


def recordings(directory: Path) -> Iterator[Recording]:
    files: dict[str, str] = {}  # the thread of each
    parents: dict[str, str | None] = {}  # of subagents; None for Codex's own background threads
    for file in sorted(layout.files_in(directory)):
        if thread := layout.thread_of(Path(file)):
            files[file] = thread
            try:
                head = layout.read_head(Path(file))
            except (OSError, Unreadable):
                continue
            if head and layout.is_subagent(head):
                is_rooted = head.session_id and head.session_id != thread
                parents[thread] = head.session_id if is_rooted else layout.parent_of(head)
    sessions = defaultdict(list)
    for file, thread in files.items():
        if root := _root_of(thread, parents):
            sessions[root].append(file)
    return recordings_of(sessions)


def events(recording: Recording) -> Iterator[Event]:
    session = CodexSession(recording.id, {})
    threads = [(layout.thread_of(Path(file)) or "", Path(file)) for file in recording.files]
    threads.sort(key=lambda pair: (pair[0] != recording.id, layout.rewind_of(pair[1])))
    for thread, path in threads:
        rollout = Rollout(session, thread, path)
        yield from replayed(path, rollout.events, tail_for(path), is_main=path == threads[0][1])


def _root_of(thread: str | None, parents: dict[str, str | None]) -> str | None:
    for _ in range(DEEPEST):
        if thread is None or thread not in parents:
            return thread
        thread = parents[thread]
    return None
