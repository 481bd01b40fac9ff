"""What we read of a Claude transcript line. Thinking and signatures are left out."""

from typing import Any

import msgspec
from msgspec import Struct

from sidelight.sources.claude.spend import Usage
from sidelight.sources.records import Dollars, Seconds


class Block(Struct):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = False


class StopDetails(Struct):
    category: str | None = None
    explanation: str | None = None


class Message(Struct):
    content: str | list[Block] = ""
    id: str = ""
    model: str = ""
    usage: Usage | None = None
    stop_reason: str | None = None
    stop_details: StopDetails | None = None

    @property
    def blocks(self) -> list[Block]:
        return [Block("text", self.content)] if isinstance(self.content, str) else self.content


class Attachment(Struct, rename="camel"):
    type: str = ""
    prompt: Any = None
    message: Any = None  # of a hook
    condition: Any = None  # these three are a goal's
    met: Any = None
    failed: Any = None


class Quota(Struct, rename="camel"):
    resets_at: Seconds | None = None


class Origin(Struct, rename="camel"):
    session_id: str | None = None


class Kind(Struct):
    type: str


class Record(Struct, rename="camel"):
    type: str
    subtype: str = ""
    uuid: str = ""
    parent_uuid: str | None = None
    timestamp: str | None = None
    session_id: str | None = None
    request_session_id: str | None = None  # in a fork, the session that the line came from
    forked_from: Origin | None = None  # the same, after /branch
    first_session_id: str | None = msgspec.field(default=None, name="session_id")
    cwd: str | None = None
    relocated_cwd: str | None = None
    git_branch: str | None = None
    is_sidechain: bool = False
    agent_id: str | None = None
    message: Message | None = None
    effort: Any = None
    prompt_id: str | None = None
    turn_origin: Any = None  # there if the line begins a turn
    task_id: Any = None
    is_meta: bool | None = False
    is_compact_summary: bool | None = False
    tool_use_result: Any = None
    tool_denial_kind: str | None = None
    tool_call_ended: Any = None  # there if the tool had begun to run
    permission_decision: Any = None
    request_id: str | None = None
    is_api_error_message: bool | None = False
    api_error: Any = None
    quota_limits: Quota | None = None
    refusing_model: str | None = None
    api_refusal_category: str | None = None
    original_model: str | None = None
    compact_metadata: Any = None
    content: Any = None
    operation: str = ""
    attachment: Attachment | None = None
    ai_title: str | None = None
    custom_title: str | None = None
    summary: Any = None
    total_cost_usd: Dollars | None = msgspec.field(default=None, name="totalCostUSD")


class AgentMeta(Struct, rename="camel"):
    agent_type: str | None = None
    description: str | None = None
    tool_use_id: str | None = None
    parent_agent_id: str | None = None
    request_shape: str | None = None
    finished: bool | None = False


KIND = msgspec.json.Decoder(Kind)
RECORD = msgspec.json.Decoder(Record)
AGENT_META = msgspec.json.Decoder(AgentMeta)
