"""The calls that compact a conversation, which Claude Code charges for but records apart."""

import msgspec
from msgspec import Struct, structs

from sidelight.fleet.model import Billing, Tokens
from sidelight.sources.claude.spend import Usage
from sidelight.sources.history import Response

SIDE_CALLS_FILE = "calls.jsonl.record"  # in a session's subagents/model-calls

