"""The calls that compact a conversation, which Claude Code charges for but records apart."""

import msgspec
from msgspec import Struct, structs

from sidelight.fleet.model import Billing, Tokens
from sidelight.sources.claude.spend import Usage
from sidelight.sources.history import Response
from sidelight.sources.records import decode, unix_time

SIDE_CALLS_FILE = "calls.jsonl.record"  # in a session's subagents/model-calls


class _Sent(Struct):
    model: str = ""


class _Came(Struct):
    usage: Usage | None = None


class _Attachment(Struct):
    sent: _Sent | None = None
    came: _Came | None = None


class _Line(Struct):
    uuid: str = ""
    timestamp: str | None = None
    cwd: str | None = None
    attachment: _Attachment | None = None


_LINE = msgspec.json.Decoder(_Line)


class SideCalls(Struct, array_like=True):
    """Fed that file's lines in order: one names the model, and a later one has the usage."""

    model: str = "unknown"

    def read(self, text: bytes) -> tuple[Response, float, str | None] | None:
        """The call that a line ends, with its time and directory. Raises Unreadable."""
        line = decode(_LINE, text)
        call, at = line.attachment, unix_time(line.timestamp)
        if call and call.sent:
            self.model = call.sent.model or self.model
        if not (at and call and call.came and (usage := call.came.usage)):
            return None
        billing = structs.replace(usage.billing() or Billing(), side_tokens=usage.tokens)
        return Response(line.uuid, self.model, Tokens(), billing), at, line.cwd
