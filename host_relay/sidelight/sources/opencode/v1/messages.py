"""What version 1's messages and parts mean, whether they came from a file or an event."""

from collections.abc import Iterator

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Outcome
from sidelight.sources.opencode.records import Usage
from sidelight.sources.opencode.session import Thread, ToolResult, call_id
from sidelight.sources.opencode.v1.records import Failure, Message, Part, ToolState
from sidelight.sources.session import remember
from sidelight.sources.tools import text_of

# OpenCode gives the user's "no" only in words. The first two also end the turn.
_REJECTED = (
    "The user rejected permission to use this specific tool call.",
    "The user dismissed this question",
)
_DENIED = ("The user rejected permission", "The user dismissed", "The user has specified a rule")


def begun(thread: Thread, message: Message) -> Iterator[ev.Event]:
    """Call it before the message's parts."""
    if thread.is_copied(message.time.created):
        return
    recent, at = thread.v1, message.time.created / 1000
    is_new = message.id not in recent.messages
    remember(recent.messages, message.id, message)
    if message.role == "user":
        recent.prompted_at = max(recent.prompted_at, at)
    elif is_new:
        recent.answering_at = max(recent.answering_at, at)
        model = None if message.summary is True else message.model_id
        yield ev.AgentSeen(thread.key, at, thread.agent, model=model, effort=message.variant)
        yield thread.act(at)


def settled(thread: Thread, message: Message) -> Iterator[ev.Event]:
    """Call it after the message's parts."""
    if message.role != "assistant" or message.id not in thread.v1.messages:
        return
    if response := message.response(message.id):
        yield from thread.spent(message.time.created / 1000, response, message.summary is True)
    if message.time.completed:
        yield from _completed(thread, message, message.time.completed / 1000)


def part_events(thread: Thread, part: Part, via: ev.Via) -> Iterator[ev.Event]:
    if part.state and not thread.is_copied(part.state.time.start or 0):
        yield from _call(thread, part, part.state)
    message = thread.v1.messages.get(part.message_id)
    if message is None:
        return
    at = message.time.created / 1000
    if part.type == "compaction":
        thread.v1.compacts_midway = part.auto
        if thread.agent == MAIN:
            if not part.auto:
                yield from thread.prompted(at, message.id, "/compact", via)
            yield ev.Compaction(thread.key, at, done=False)
    elif part.type == "subtask" and part.command:
        yield from thread.prompted(at, message.id, f"/{part.command}", via)
    elif part.type == "text" and part.text and not (part.synthetic or part.ignored):
        if message.role == "user":
            yield from thread.prompted(at, message.id, part.text, via)
        elif part.time.end and message.summary is not True:
            text = text_of(part.text)
            yield ev.Said(thread.key, part.time.end / 1000, part.id, "reply", text, thread.agent)


def failed(thread: Thread, at: float, failure: Failure, model: str | None) -> ev.Finished:
    if failure.name == "MessageAbortedError":
        return thread.finish(at, "interrupt")
    if failure.name == "ContentFilterError":
        return thread.refuse(at, model)
    return thread.fail(at, text_of(failure.data.get("message")).text or failure.name, model)


def _completed(thread: Thread, message: Message, at: float) -> Iterator[ev.Event]:
    recent, began = thread.v1, message.time.created / 1000
    thread.session.written_at = max(thread.session.written_at, at)
    compacted = message.summary is True and not message.error
    if compacted and thread.agent == MAIN:
        yield ev.Compaction(thread.key, at, done=True)
    queued, called = began < recent.prompted_at < at, message.id in recent.calling
    goes_on = queued or called or (compacted and recent.compacts_midway)
    if message.error:
        yield failed(thread, at, message.error, message.model_id)
    elif message.finish == "content-filter":
        yield thread.refuse(at, message.model_id)
    elif message.id in recent.rejected:
        yield thread.finish(at, "interrupt")
    elif message.finish is None and message.tokens == Usage() and called:
        # No model was asked: the user ran a command with "!".
        yield from thread.prompted(began, message.id, f"!{recent.calling[message.id]}", "file")
        yield thread.finish(at, "stop")
    elif message.finish not in (None, "tool-calls", "unknown") and not goes_on:
        yield thread.finish(at, "stop")


def _call(thread: Thread, part: Part, state: ToolState) -> Iterator[ev.Event]:
    at, result = (state.time.start or 0) / 1000, None
    if not (part.metadata or {}).get("providerExecuted"):  # the turn goes on after it
        remember(thread.v1.calling, part.message_id, text_of(state.input.get("command")).first_line)
    if state.error.startswith(_REJECTED):
        remember(thread.v1.rejected, part.message_id, True)
    if state.status != "running":
        ended = (state.time.end or 0) / 1000 or at
        result = ToolResult(ended, _outcome(state), text_of(state.error or state.output))
    id = call_id(part.message_id, part.call_id)
    yield from thread.called(at, id, part.tool, state.input, state.metadata or {}, result)


def _outcome(state: ToolState) -> Outcome:
    facts = state.metadata or {}
    if state.status == "error":
        if state.error.startswith(_DENIED):
            return "denied"
        aborted = facts.get("interrupted") or state.error == "Tool execution aborted"
        return "interrupted" if aborted else "failed"
    if "exit" in facts and facts["exit"] is None:  # killed: by the user, or for taking too long
        return "interrupted" if "User aborted" in state.output[-200:] else "failed"
    return "failed" if facts.get("exit") else "ok"
