"""One Claude transcript's lines as events."""

from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Outcome, Problem, Text
from sidelight.sources.claude.origins import Origins
from sidelight.sources.claude.prompts import STOPPED, read_prompt
from sidelight.sources.claude.records import KIND, RECORD, Attachment, Block, Message, Record
from sidelight.sources.claude.session import ClaudeSession
from sidelight.sources.claude.spend import SYNTHETIC, ResponseIds, responses
from sidelight.sources.claude.tools import describe
from sidelight.sources.records import Unreadable, decode, unix_time
from sidelight.sources.tail import UnknownRecord
from sidelight.sources.tools import text_of

_READ = {
    "user", "assistant", "system", "attachment", "queue-operation",
    "ai-title", "custom-title", "summary", "cost-state", "relocated",
}  # fmt: skip
# By how their names begin.
_IGNORED = (
    "agent-", "api-request", "artifact-", "atis-latch", "attribution-snapshot", "bridge-session",
    "call-started", "content-replacement", "declined-call", "file-history", "fork-context-ref",
    "frame-link", "isolation-latch", "last-prompt", "marble-origami", "mode", "permission-mode",
    "pr-link", "progress", "speculation-accept", "tag", "task-summary", "tools-used",
    "worktree-state",
)  # fmt: skip
_ALWAYS_ASK = ("AskUserQuestion", "ExitPlanMode")
_SMALL_STEP_SECONDS = 60  # of the clock, backwards; a line older than that is a copy
_REJECTED = "The user doesn't want to proceed"
_OFFLOADED_BYTES = 8000


class Transcript:
    def __init__(self, session: ClaudeSession, path: Path, agent: str, modified: float) -> None:
        self._session = session
        self._key = session.key
        self._path = path
        self._own_agent = agent
        self._agent = agent
        self._at = modified  # stands in until a line has a time
        self._spoke_at = 0.0  # the time given to the last prompt, reply or result
        self._is_copy = False  # whether the line is a response that a fork inherited
        self._unannounced: dict[str, object] = {}
        self._announced = False
        self._branch: str | None = None
        self._models: dict[str, object] = {}
        self._command: ev.Prompted | None = None
        self._unanswered: tuple[str, float] | None = None  # a prompt's parent line, and its time
        self._sidechains: dict[str, str] = {}  # agent by line, in the oldest layout
        self._warm_up: bool | None = None if agent != MAIN else False
        self._sent_back = False  # by a Stop hook of the user's
        self._origins = Origins(session.id, path)
        self._response_ids = ResponseIds()
        self._refusals: list[str] = []
        self._category: str | None = None

    def events(self, line: bytes) -> list[ev.Event]:
        kind = decode(KIND, line).type
        if kind not in _READ:
            if kind.startswith(_IGNORED):
                return []
            raise UnknownRecord
        record = decode(RECORD, line)
        if kind in ("user", "assistant") and record.message is None:
            raise Unreadable("no message")
        at = unix_time(record.timestamp)
        if at:
            self._origins.note_time(record, at)
        may_be_copy = kind == "assistant" and self._own_agent == MAIN
        self._is_copy = may_be_copy and self._origins.is_copy(record, at or self._at)
        if at:
            self._at = self._in_order(at) if record.message else at
            self._session.written_at = max(self._session.written_at, at)
        if self._own_agent == MAIN and (at or kind == "cost-state"):
            self._session.wrote_exit_record = kind == "cost-state"
        self._agent = self._agent_of(record)
        return [*self._facts(record, dated=at is not None), *self._conversation(record)]

    def _in_order(self, at: float) -> float:
        """The order of the lines is right even when the clock was set back between them."""
        if 0 <= self._spoke_at - at < _SMALL_STEP_SECONDS:
            at = self._spoke_at + 1e-5
        self._spoke_at = at
        return at

    def _facts(self, record: Record, dated: bool) -> Iterator[ev.Event]:
        if self._agent != MAIN:
            if dated and not self._session.announced:
                yield self._session.seen(self._at, "file")
            return
        summary = record.summary if record.type == "summary" else None
        facts = {
            "title": record.ai_title or (summary if isinstance(summary, str) else None),
            "name": record.custom_title,
            "client_cost_usd": record.total_cost_usd,
            "branch": record.git_branch if record.git_branch not in ("", self._branch) else None,
            "cwd": None if self._session.cwd else record.cwd,
        }
        if record.relocated_cwd:
            facts["cwd"] = self._session.cwd = record.relocated_cwd
        self._branch = record.git_branch or self._branch
        self._unannounced |= {name: value for name, value in facts.items() if value is not None}
        # A line without a time would date the session by its file.
        if (dated and not self._announced) or (self._announced and self._unannounced):
            yield self._session.seen(self._at, "file", **self._unannounced)  # type: ignore[arg-type]
            self._announced, self._unannounced = True, {}

    def _conversation(self, record: Record) -> Iterator[ev.Event]:
        if record.type == "assistant" and record.message:
            yield from self._assistant(record, record.message)
        elif record.type == "user" and record.message:
            yield from self._user(record, record.message)
        elif record.type == "system":
            yield from self._system(record)
        elif record.type == "queue-operation":
            yield from self._session.jobs.queue_changed(self._at, record.operation)
            prompt = read_prompt(text_of(record.content).text)
            if record.operation == "enqueue" and prompt.kind == "notification":
                yield from self._session.notified(self._at, prompt.text)
        elif record.attachment:
            yield from self._attachment(record, record.attachment)

    def _attachment(self, record: Record, attachment: Attachment) -> Iterator[ev.Event]:
        if attachment.type == "queued_command":  # taken up in mid-turn
            prompt = read_prompt(text_of(attachment.prompt).text)
            if prompt.kind == "notification":
                yield from self._session.notified(self._at, prompt.text)
            elif prompt.kind != "none":
                text = text_of(prompt.text)
                yield ev.Said(self._key, self._at, record.uuid, "prompt", text, self._agent)
        elif attachment.type == "hook_stopped_continuation" and attachment.message == STOPPED:
            stopped = ev.Finished(self._key, self._at, "interrupt", self._agent)
            yield from self._session.finished(stopped)
        elif attachment.type == "goal_status":
            is_open = not (attachment.met or attachment.failed)
            goal = text_of(attachment.condition).first_line if is_open else None
            yield from self._session.jobs.set_goal(self._at, goal)

    def _agent_of(self, record: Record) -> str:
        if self._own_agent != MAIN or not record.is_sidechain:
            return self._own_agent
        agent = record.agent_id or self._sidechains.get(record.parent_uuid or "", record.uuid)
        self._sidechains[record.uuid] = agent
        return agent

    def _user(self, record: Record, message: Message) -> Iterator[ev.Event]:
        key, at, agent = self._key, self._at, self._agent
        self._response_ids.user_spoke = True
        results = [block for block in message.blocks if block.type == "tool_result"]
        for block in results:
            yield ev.CallEnded(
                key, at, block.tool_use_id, _outcome(record, block), self._result(record, block)
            )
            ok = not block.is_error
            yield from self._session.call_ended(at, block.tool_use_id, record.tool_use_result, ok)
        if results or record.is_compact_summary:
            return
        raw = "\n".join(block.text for block in message.blocks if block.type == "text")
        if self._warm_up is None:
            self._warm_up = raw == "Warmup"
        if self._warm_up:
            return
        if raw.startswith("[Request interrupted by user") and not record.is_meta:
            yield from self._session.finished(ev.Finished(key, at, "interrupt", agent))
        elif raw.startswith("Stop hook feedback:") and record.is_meta:
            self._sent_back = True
            yield ev.Active(key, at, agent)
        else:
            yield from self._prompt(record, raw)

    def _prompt(self, record: Record, raw: str) -> Iterator[ev.Event]:
        key, at, agent, session = self._key, self._at, self._agent, self._session
        prompt = read_prompt(raw)
        text = text_of(prompt.text)
        turn = ev.Prompted(key, at, record.prompt_id or record.uuid, text, "file")
        if prompt.kind == "notification" or (agent == MAIN and session.is_woken_by(prompt)):
            self._command = None
            yield from session.woken(at, prompt, raw, agent)
        elif record.is_meta:
            if record.turn_origin:  # such as a timer's prompt
                self._command = None
                yield ev.Active(key, at, agent)
        elif agent != MAIN:
            yield ev.Active(key, at, agent)
            yield from session.agent_prompted(at, agent, raw)
            yield ev.Said(key, at, record.uuid, "prompt", text, agent)
        elif prompt.kind in ("command", "none"):
            self._command = turn if prompt.kind == "command" else self._command
            if record.turn_origin:
                yield from self._take_command()
        else:
            self._command, self._refusals, self._category = None, [], None
            # Esc before the first byte leaves no marker, but the next prompt takes its place.
            if self._unanswered and self._unanswered[0] == record.parent_uuid:
                yield ev.Finished(key, (self._unanswered[1] + at) / 2, "interrupt")
            self._unanswered = (record.parent_uuid, at) if record.parent_uuid else None
            yield from session.prompted(turn)

    def _take_command(self) -> Iterator[ev.Event]:
        """The last slash or shell command has turned out to begin a turn."""
        if command := self._command:
            self._command = None
            yield from self._session.prompted(command)

    def _result(self, record: Record, block: Block) -> Text:
        result = record.tool_use_result
        if isinstance(result, dict) and isinstance(result.get("persistedOutputPath"), str):
            # By name alone: a transcript must not be able to point us at any other file.
            name = PureWindowsPath(result["persistedOutputPath"]).name
            stored = (
                (self._session.transcript or self._path).with_suffix("") / "tool-results" / name
            )
            try:
                with stored.open("rb") as file:
                    opening = file.read(_OFFLOADED_BYTES)
                return Text(opening.decode(errors="replace"), stored.stat().st_size - len(opening))
            except (OSError, ValueError):
                pass
        return text_of(block.content)

    def _assistant(self, record: Record, message: Message) -> Iterator[ev.Event]:
        key, at, agent = self._key, self._at, self._agent
        if self._warm_up is None:  # old clients ran agents of their own at start
            self._warm_up = self._path.parent.name != "subagents" and record.parent_uuid is None
        self._unanswered = None
        if agent == MAIN and (message.model != SYNTHETIC or record.is_api_error_message):
            yield from self._take_command()
        if self._is_copy:
            yield ev.Inherited(key, at, self._origins.origin)
        elif message.usage:
            own_id = self._response_ids.of(
                message.id, record.uuid, record.timestamp, record.request_id,
                message.stop_reason, message.usage,
            )  # fmt: skip
            spender = MAIN if self._warm_up else agent
            for id, model, tokens, billing in responses(own_id, message.model, message.usage):
                yield ev.Spent(key, at, id, model, tokens, spender, billing)
        if self._warm_up:
            return
        if record.is_api_error_message:
            yield self._failure(record, message)
        elif message.model != SYNTHETIC:
            yield from self._reply(record, message)

    def _reply(self, record: Record, message: Message) -> Iterator[ev.Event]:
        key, at, agent = self._key, self._at, self._agent
        effort = record.effort if isinstance(record.effort, str) else None
        if self._models.get(agent) != (message.model, effort):
            self._models[agent] = message.model, effort
            yield ev.AgentSeen(key, at, agent, model=message.model, effort=effort)
        if message.usage and message.usage.context:
            yield ev.ContextFilled(key, at, message.usage.context, agent)
        self._session.answered_at = max(self._session.answered_at, at)
        yield ev.Active(key, at, agent)
        answer = Text()
        for index, block in enumerate(message.blocks):
            if block.type == "text" and block.text.strip():
                answer = text_of(block.text)
                yield ev.Said(key, at, f"{record.uuid}/{index}", "reply", answer, agent)
            elif block.type == "tool_use":
                given = block.input if isinstance(block.input, dict) else {}
                yield from self._session.call_started(at, agent, block.id, block.name, given)
                if block.name in _ALWAYS_ASK and not self._session.hooked:
                    use = describe(block.name, given, self._session.cwd)
                    yield ev.RequestOpened(key, at, block.id, use, agent, block.id)
            elif block.type == "server_tool_use" and block.name == "advisor":
                yield ev.Advised(key, at, block.id, done=False)
            elif block.type == "advisor_tool_result":
                yield ev.Advised(key, at, block.tool_use_id, done=True)
        if message.stop_reason == "refusal":
            yield self._failure(record, message)
        elif message.stop_reason in ("end_turn", "stop_sequence"):
            yield from self._session.finished(ev.Finished(key, at, "stop", agent))
        elif answer.text and message.stop_reason is None:
            yield ev.MayHaveFinished(key, at, agent)

    def _failure(self, record: Record, message: Message) -> ev.Finished:
        cause = Text("\n".join(block.text for block in message.blocks)).first_line
        ids = (record.request_id,) if record.request_id else ()
        if message.stop_reason != "refusal":
            limit = record.api_error == "usage_limit_reached" or record.quota_limits is not None
            problem = Problem(
                kind="limit" if limit else "error",
                cause=cause.removeprefix("API Error: "),
                at=self._at,
                request_ids=ids,
                resets_at=record.quota_limits.resets_at if record.quota_limits else None,
            )
            return ev.Finished(self._key, self._at, "error", self._agent, problem)
        details = message.stop_details
        self._refusals += ids
        problem = Problem(
            kind="refusal",
            cause=(details and details.explanation) or "The model declined",
            at=self._at,
            category=(details and details.category) or self._category,
            model=record.refusing_model or message.model,
            request_ids=tuple(dict.fromkeys(self._refusals)),
        )
        return ev.Finished(self._key, self._at, "refusal", self._agent, problem)

    def _system(self, record: Record) -> Iterator[ev.Event]:
        key, at, agent = self._key, self._at, self._agent
        if record.subtype in ("turn_duration", "stop_hook_summary"):
            goes_on, self._sent_back = self._sent_back, False
            if record.subtype == "turn_duration" or not (self._session.hooked or goes_on):
                yield ev.Finished(key, at, "stop", agent)
        elif record.subtype == "compact_boundary":
            yield ev.Said(key, at, record.uuid, "note", Text("Context compacted"), agent)
            sizes = record.compact_metadata if isinstance(record.compact_metadata, dict) else {}
            if isinstance(sizes.get("postTokens"), int):
                yield ev.ContextFilled(key, at, sizes["postTokens"], agent)
            if agent == MAIN:
                yield ev.Compaction(key, at, done=True)
        elif record.subtype == "scheduled_task_fire":
            self._command = None
            yield ev.Active(key, at, agent)
            yield from self._session.jobs.fired(at, str(record.task_id))
        elif record.subtype == "local_command":
            self._command = None
        elif record.subtype.startswith("model_refusal"):
            self._refusals += [record.request_id] if record.request_id else []
            self._category = record.api_refusal_category
            if record.subtype == "model_refusal_fallback":  # another model carries on
                yield ev.Active(key, at, agent)
            else:
                refusal = Message(model=record.original_model or "", stop_reason="refusal")
                yield self._failure(record, refusal)


def _outcome(record: Record, block: Block) -> Outcome:
    if not block.is_error:
        return "ok"
    decision = record.permission_decision
    was_allowed = isinstance(decision, dict) and decision.get("decision") == "accept"
    text = text_of(block.content).text
    if record.tool_denial_kind == "interrupted" or text.startswith("[Request interrupted"):
        return "interrupted"
    if record.tool_denial_kind or text.startswith(_REJECTED):
        return "interrupted" if was_allowed or record.tool_call_ended else "denied"
    return "failed"
