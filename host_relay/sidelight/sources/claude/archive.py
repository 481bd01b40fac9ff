"""Claude Code's past sessions, replayed from their transcripts."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN
from sidelight.sources.archive import Recording, recordings_of, replayed
from sidelight.sources.claude import history
from sidelight.sources.claude.records import RECORD
from sidelight.sources.claude.session import ClaudeSession
from sidelight.sources.claude.side_calls import SIDE_CALLS_FILE, SideCalls
from sidelight.sources.claude.transcript import Transcript
from sidelight.sources.lines import LONGEST_LINE
from sidelight.sources.records import Unreadable, decode, unix_time

_CALL_STARTED = b'{"type":"call-started"'
_EXIT_COMMANDS = (b"<command-name>/exit<", b"<command-name>/quit<", b"<command-name>/clear<")
_COMMAND_BYTES = 1000  # a longer line only quotes one


class _CallStarted(Struct, rename="camel"):
    tool_use_id: str
    timestamp: str


_STARTED = msgspec.json.Decoder(_CallStarted)


def recordings(directory: Path) -> Iterator[Recording]:
    sessions = defaultdict(list)
    for file in sorted(history.files(directory), key=lambda file: (len(file), file)):
        if not file.endswith("journal.jsonl") and (id := history.session_of(file) or _owner(file)):
            sessions[id].append(file)
    return recordings_of(sessions)


def events(recording: Recording) -> Iterator[ev.Event]:
    session = ClaudeSession(recording.id)
    paths = sorted(map(Path, recording.files), key=lambda path: path.stem != recording.id)
    session.transcript = paths[0]
    for path in paths:
        if path.name == SIDE_CALLS_FILE:
            yield from replayed(path, partial(session.side_call, SideCalls()))
        else:
            replay = _Replay(session, path, recording.modified)
            yield from replayed(path, replay.events, is_main=path == paths[0])


class _Replay:
    """Adds what a live session's hooks would tell: exits, and when a call was allowed."""

    def __init__(self, session: ClaudeSession, path: Path, modified: float) -> None:
        self._session = session
        self._agent = MAIN if path.stem == session.id else path.stem.removeprefix("agent-")
        self._transcript = Transcript(session, path, self._agent, modified)

    def events(self, line: bytes) -> list[ev.Event]:
        session = self._session
        if line.startswith(_CALL_STARTED):
            started = decode(_STARTED, line)
            at = unix_time(started.timestamp)
            return [ev.RequestClosed(session.key, at, started.tool_use_id)] if at else []
        events = self._transcript.events(line)
        if self._agent == MAIN and (session.wrote_exit_record or _is_exit_command(line)):
            events.append(ev.Exited(session.key, session.written_at))
        return events


def _is_exit_command(line: bytes) -> bool:
    is_short = len(line) < _COMMAND_BYTES and b"tool_use" not in line
    return is_short and any(command in line for command in _EXIT_COMMANDS)


def _owner(file: str) -> str | None:
    try:
        with Path(file).open("rb") as stream:
            return decode(RECORD, stream.readline(LONGEST_LINE)).session_id
    except (OSError, Unreadable):
        return None
