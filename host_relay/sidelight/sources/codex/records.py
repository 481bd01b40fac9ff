"""The lines of a Codex rollout. Reasoning has no field here, so it is never kept."""

from typing import Any

import msgspec
from msgspec import Struct

from sidelight.fleet.model import Tokens
from sidelight.sources.records import Count, Millis, Percent, Seconds


class Usage(Struct, gc=False):
    """Input includes both kinds of cached tokens, and output includes reasoning."""

    input_tokens: Count = 0
    cached_input_tokens: Count | None = 0
    cache_write_input_tokens: Count | None = 0
    output_tokens: Count = 0
    total_tokens: Count = 0

    @property
    def tokens(self) -> Tokens:
        read, written = self.cached_input_tokens or 0, self.cache_write_input_tokens or 0
        return Tokens(max(0, self.input_tokens - read - written), self.output_tokens, read, written)


class TokenInfo(Struct):
    total_token_usage: Usage | None = None
    last_token_usage: Usage | None = None
    model_context_window: Count | None = None


class Window(Struct):
    used_percent: Percent
    window_minutes: Count | None = None
    resets_at: Seconds | str | None = None  # a date, in a few old versions
    resets_in_seconds: Seconds | None = None  # in older ones


class RateLimits(Struct):
    limit_id: str | None = None
    primary: Window | None = None
    secondary: Window | None = None


class Git(Struct):
    branch: str | None = None


class Duration(Struct):
    secs: Seconds = 0
    nanos: Count = 0


class Change(Struct):
    type: str = "update"
    unified_diff: str = ""
    content: str = ""


class Item(Struct):
    type: str
    id: str = ""
    status: str | None = None
    content: Any = None
    text: Any = None
    user_facing_hint: str | None = None
    command: list[str] | str = ""
    source: Any = None
    exit_code: int | None = None
    aggregated_output: str | None = None
    duration: Duration | None = None
    changes: dict[str, Change] | None = None
    server: str = ""
    tool: str = ""
    arguments: Any = None
    query: str | None = None
    kind: Any = None
    agent_thread_id: str | None = None
    agent_path: str | None = None


class GoalState(Struct):
    objective: str = ""
    status: str = ""


class Mode(Struct):
    mode: str | None = None


class Attribution(Struct):
    turn_trigger: Any = None


class ThreadSettings(Struct):
    approval_policy: Any = None
    approvals_reviewer: str | None = None
    collaboration_mode: Mode | None = None
    model_provider_id: str | None = None
    service_tier: str | None = None


class Payload(Struct):
    """The fields of every type of line. One whose shape depends on the type is Any."""

    type: str = ""
    id: str | None = None
    session_id: str | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    subagent_history_start_ordinal: int | None = None
    source: Any = None
    originator: str | None = None
    agent_path: str | None = None
    agent_role: str | None = None
    agent_nickname: str | None = None
    cwd: str | None = None
    git: Git | None = None

    turn_id: str | None = None
    model: str | None = None
    effort: str | None = None
    approval_policy: Any = None
    approvals_reviewer: str | None = None
    turn_attribution: Attribution | None = None
    goal: GoalState | None = None
    model_context_window: Count | None = None
    message: Any = None
    last_agent_message: str | None = None
    error: Any = None
    codex_error_info: Any = None

    model_provider: str | None = None
    service_tier: str | None = None
    thread_settings: ThreadSettings | None = None
    response_id: str | None = None
    usage: Usage | None = None
    info: TokenInfo | None = None
    rate_limits: RateLimits | None = None

    item: Item | None = None
    started_at_ms: Millis | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None
    new_thread_id: str | None = None


class Record(Struct):
    type: str
    payload: Payload
    timestamp: str | None = None
    ordinal: int | None = None


class Title(Struct):
    id: str
    thread_name: str


RECORD = msgspec.json.Decoder(Record)
TITLE = msgspec.json.Decoder(Title)
