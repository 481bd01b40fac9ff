"""What the store does not hold, fetched when it is asked for: a task's diff and conversation."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN
from sidelight.history import git
from sidelight.history.model import Task
from sidelight.settings.schema import Settings
from sidelight.sources.clients import CLIENTS, client_dirs


class Diff(NamedTuple):
    text: str
    # git's own patch, or edits as a request shows them: "@ path", then lines with +, - or a space
    origin: Literal["git", "transcript"]


class Conversation(NamedTuple):
    messages: list[tuple[Literal["prompt", "reply"], str]]
    edits: list[str]


def diff_of(task: Task, settings: Settings) -> Diff | None:
    """Its commits, where git still has them, or else its edits, while the transcript lasts."""
    if commits := committed_diff(task):
        return Diff(commits, "git")
    found = conversation_of(task, settings) if task.files_changed else None
    return Diff("\n".join(found.edits), "transcript") if found and found.edits else None


def committed_diff(task: Task) -> str:
    if task.machine or not task.cwd:
        return ""
    return "\n".join(filter(None, (git.diff_of(Path(task.cwd), sha) for sha in task.commits)))


def conversation_of(task: Task, settings: Settings) -> Conversation | None:
    """None if its transcript is gone, or on another machine."""
    messages: dict[str, tuple[float, Literal["prompt", "reply"], str]] = {}
    tried: dict[str, tuple[float, str]] = {}
    edits = set()
    try:
        for event in _events(task, settings):
            match event:
                case ev.Prompted():
                    messages[event.id] = event.at, "prompt", event.text.text
                case ev.Said(role="prompt" | "reply" as role) if event.agent == MAIN:
                    messages[event.id] = event.at, role, event.text.text
                case ev.CallStarted() if event.use.kind == "edit":
                    tried[event.id] = event.at, event.use.content.text
                case ev.CallEnded(outcome="ok") if event.id in tried:
                    edits.add(tried[event.id])
    except OSError:
        return None
    if not messages:
        return None
    in_order = sorted(messages.values(), key=lambda message: message[0])
    return Conversation([m[1:] for m in in_order], [text for _, text in sorted(edits)])


def _events(task: Task, settings: Settings) -> Iterator[ev.Event]:
    if task.machine:
        return
    archive = CLIENTS[task.client].archive()
    for directory in client_dirs(task.client, settings):
        for recording in archive.recordings(directory):
            if recording.id == task.session:
                events = archive.events(recording)
                yield from (e for e in events if task.started_at <= e.at <= task.ended_at + 0.001)
