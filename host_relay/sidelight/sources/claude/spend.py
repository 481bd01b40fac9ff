"""What Claude Code's responses cost: their tokens, and which lines are one response."""

from msgspec import Struct, field

from sidelight.fleet.model import Billing, Tokens
from sidelight.sources.history import Response, looks_unique
from sidelight.sources.records import Count, Dollars

SYNTHETIC = "<synthetic>"  # the "model" of lines that the client makes up


class CacheCreation(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = 0


class ServerToolUse(Struct, gc=False):
    web_search_requests: Count | None = 0


class Usage(Struct, gc=False):
    input_tokens: Count | None = 0
    output_tokens: Count | None = 0
    cache_read_input_tokens: Count | None = 0
    cache_creation_input_tokens: Count | None = 0
    cache_creation: CacheCreation | None = None
    server_tool_use: ServerToolUse | None = None
    speed: str | None = None
    inference_geo: str | None = None
    iterations: "list[Usage] | None" = None
    type: str = ""  # these two are an iteration's
    model: str | None = None

    @property
    def tokens(self) -> Tokens:
        return Tokens(*self.counts())

    def counts(self) -> tuple[int, int, int, int, int]:
        written = self.cache_creation_input_tokens or 0
        for_an_hour = (self.cache_creation and self.cache_creation.ephemeral_1h_input_tokens) or 0
        return (
            self.input_tokens or 0,
            self.output_tokens or 0,
            self.cache_read_input_tokens or 0,
            written,
            for_an_hour if for_an_hour < written else written,
        )

    @property
    def prompt_tokens(self) -> int:
        cached = (self.cache_read_input_tokens or 0) + (self.cache_creation_input_tokens or 0)
        return (self.input_tokens or 0) + cached

    @property
    def context(self) -> int:
        """The top level sums the iterations, so the last of them has the size."""
        own = [step for step in self.iterations or () if step.type == "message"]
        return (own[-1] if own else self).prompt_tokens

    def billing(self, client_usd: float | None = None) -> Billing | None:
        """None for an ordinary response."""
        searches = (self.server_tool_use and self.server_tool_use.web_search_requests) or 0
        fast, regional = self.speed == "fast", self.inference_geo == "us"
        in_steps = self.iterations is not None and len(self.iterations) > 1
        if not (fast or regional or searches or in_steps or client_usd):
            return None
        return Billing(
            tier="fast" if fast else "",
            regional=regional,
            web_searches=searches,
            context=self.context,
            client_usd=client_usd,
        )


class ResponseIds(Struct, array_like=True):
    """Gives each response in a transcript an id of its own, which its copies in forks share.

    A response has a line for each content block, all with the API's id. Some gateways give many
    responses one id, and then the uuid of a response's first line is added to it.
    """

    reused: set[str] = field(default_factory=set)
    user_spoke: bool = False  # the reader sets it at each user line, tool results included
    message_id: str = ""  # this and the rest are of the last line
    own_id: str = ""
    last: tuple[str | None, str | None, str | None, Usage] | None = None

    def of(
        self,
        message_id: str | None,
        uuid: str,
        timestamp: str | None,
        request_id: str | None,
        stop_reason: str | None,
        usage: Usage,
    ) -> str:
        id = message_id or uuid
        if id != self.message_id:
            trusted = looks_unique(id) and id not in self.reused
            self.message_id, self.own_id = id, id if trusted else f"{id}@{uuid}"
        elif self.user_spoke and self._is_another(timestamp, request_id, usage):
            self.reused.add(id)
            self.own_id = f"{id}@{uuid}"
        self.last, self.user_spoke = (timestamp, request_id, stop_reason, usage), False
        return self.own_id

    def _is_another(self, timestamp: str | None, request_id: str | None, usage: Usage) -> bool:
        """Tool results also come between the lines of one response, so they prove nothing."""
        if self.last is None:
            return False
        last_time, last_request, stop_reason, last_usage = self.last
        resized = 0 != usage.prompt_tokens != last_usage.prompt_tokens != 0
        differs = stop_reason not in (None, "tool_use") or resized or request_id != last_request
        return differs and (timestamp or "") > (last_time or "")


def responses(id: str, model: str, usage: Usage, client_usd: float | None = None) -> list[Response]:
    """A message, then each advisor call within it."""
    own = [Response(id, model, usage.tokens, usage.billing(client_usd))]
    return (own if model != SYNTHETIC else []) + advisor_calls(id, usage)


def advisor_calls(id: str, usage: Usage) -> list[Response]:
    """An advisor runs where the message does, but never in fast mode."""
    billing = Billing(regional=True) if usage.inference_geo == "us" else None
    return [
        Response(f"{id}/{index}", step.model or "advisor", step.tokens, billing)
        for index, step in enumerate(usage.iterations or ())
        if step.type == "advisor_message"
    ]


class ModelCost(Struct, rename="camel"):
    """What the client itself has charged for one model in a session, written as it exits."""

    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cost_usd: Dollars = field(default=0, name="costUSD")

    def response(self, session: str, model: str) -> Response:
        tokens = Tokens(
            self.input_tokens,
            self.output_tokens,
            self.cache_read_input_tokens,
            self.cache_creation_input_tokens,
        )
        billing = Billing(client_usd=self.cost_usd, is_session_total=True)
        return Response(f"{session}/{model}", model, tokens, billing)
