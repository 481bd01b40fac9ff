"""The tokens of one OpenCode message."""

from sidelight.fleet.model import Tokens
from sidelight.sources.history import Response
from sidelight.sources.opencode.records import Message


def response(id: str, message: Message, session_created: float) -> Response | None:
    """None if it spent nothing, or is older than its session: a fork copies under new ids."""
    usage = message.tokens
    tokens = Tokens(
        usage.input, usage.output + usage.reasoning, usage.cache.read, usage.cache.write
    )
    if message.role != "assistant" or not tokens.total or message.time.created < session_created:
        return None
    return Response(id, message.model_id or "unknown", tokens)
