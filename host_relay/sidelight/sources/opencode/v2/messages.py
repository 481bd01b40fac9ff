"""What version 2's messages mean, whether they came from a row or were built from events."""

from collections.abc import Iterator

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Outcome
from sidelight.sources.opencode.session import Thread, ToolResult, call_id
from sidelight.sources.opencode.v2.records import Failure, Item, Message, Model, Retry, ToolState
from sidelight.sources.tools import text_of

TYPES = frozenset((
    "user", "assistant", "idle", "compaction", "synthetic", "shell", "system", "skill",
    "agent-switched", "model-switched", "location-switched",
))  # fmt: skip
_DECLINED = ("The user declined", "The user denied", "The user dismissed", "The user rejected")
_LIMITS = ("quota", "free-limit", "go-limit", "budget-limit")


def message_events(
    thread: Thread, id: str, type: str, message: Message, via: ev.Via
) -> Iterator[ev.Event]:
    if thread.is_copied(message.time.created):
        return
    at = message.time.created / 1000
    match type:
        case "user" if "schedule" in (message.metadata or {}):
            yield thread.note(at, id, f"Scheduled: {message.text}")
            yield thread.act(at)
        case "user":
            yield from thread.prompted(at, id, message.text, via)
        case "assistant":
            yield from _response(thread, id, message)
        case "compaction":
            yield from _compaction(thread, id, message, via)
        case "idle" if message.outcome == "failed":
            yield _failed(thread, at, message.error or Failure(), None)
        case "idle":
            yield thread.finish(at, "stop" if message.outcome == "succeeded" else "interrupt")
        # Neither of these starts a turn by itself.
        case "shell":
            yield thread.note(at, id, f"!{message.command}")
        case "synthetic" if message.description:
            yield thread.note(at, id, message.description)


def reply(thread: Thread, at: float, message: str, ordinal: int, text: str) -> ev.Said:
    return ev.Said(thread.key, at, f"{message}/{ordinal}", "reply", text_of(text), thread.agent)


def retrying(thread: Thread, at: float, message: str, retry: Retry) -> ev.Said:
    text = f"Retry {retry.attempt}: {retry.error.message}"
    return thread.note(at, f"{message} retry {retry.attempt}", text)


def call_events(thread: Thread, message: str, item: Item) -> Iterator[ev.Event]:
    state = item.state
    if state is None or isinstance(state.input, str):  # still streaming
        return
    at, result = item.time.created / 1000, None
    if state.status != "running":
        text = text_of(state.error.message if state.error else state.content)
        result = ToolResult((item.time.completed or 0) / 1000 or at, _outcome(state), text)
    id = call_id(message, item.id)
    yield from thread.called(at, id, item.name, state.input, state.metadata or {}, result)


def _response(thread: Thread, id: str, message: Message) -> Iterator[ev.Event]:
    time, model = message.time, message.model or Model()
    at, calls = time.created / 1000, [item for item in message.content if item.type == "tool"]
    effort = None if model.variant == "default" else model.variant
    yield ev.AgentSeen(thread.key, at, thread.agent, model=model.id, effort=effort)
    yield thread.act(at)
    texts = [item.text for item in message.content if item.type == "text"]
    said_at = at if calls else (time.streamed or time.completed or time.created) / 1000
    yield from (reply(thread, said_at, id, n, text) for n, text in enumerate(texts) if text)
    for item in calls:
        yield from call_events(thread, id, item)
    if message.retry:
        yield retrying(thread, at, id, message.retry)
    if response := message.response(id):
        yield from thread.spent(at, response, compacts=False)
    if not time.completed:
        return
    ended = time.completed / 1000
    thread.session.written_at = max(thread.session.written_at, ended)
    # An idle row ends a turn, except after a rejection and in rows copied from version 1.
    if message.finish == "content-filter":
        yield thread.refuse(ended, model.id)
    elif message.error and message.error.type == "aborted":
        yield thread.finish(ended, "interrupt")
    elif not time.streamed and not message.retry:
        if message.error:
            yield _failed(thread, ended, message.error, model.id)
        elif message.finish in ("stop", "length") and not calls:
            yield thread.finish(ended, "stop")


def _compaction(thread: Thread, id: str, message: Message, via: ev.Via) -> Iterator[ev.Event]:
    at = message.time.created / 1000
    if thread.agent == MAIN:
        if message.reason == "manual":
            yield from thread.prompted(at, id, "/compact", via)
        if message.status != "failed":
            yield ev.Compaction(thread.key, at, done=message.status == "completed")
    if response := message.response(id):
        yield from thread.spent(at, response, compacts=message.status == "completed")


def _failed(thread: Thread, at: float, failure: Failure, model: str | None) -> ev.Finished:
    if failure.type == "provider.content-filter":
        return thread.refuse(at, model)
    return thread.fail(at, failure.message or failure.type, model, failure.type.endswith(_LIMITS))


def _outcome(state: ToolState) -> Outcome:
    if error := state.error:
        if error.type == "permission.rejected" or error.message.startswith(_DECLINED):
            return "denied"
        return "interrupted" if error.type in ("aborted", "tool.interrupted") else "failed"
    facts = state.metadata or {}
    return "failed" if facts.get("exit") or facts.get("timeout") or facts.get("signal") else "ok"
