"""The tokens of one Claude response."""

from msgspec import Struct

from sidelight.fleet.model import Tokens
from sidelight.sources.history import Response
from sidelight.sources.records import Count

SYNTHETIC = "<synthetic>"  # the "model" of lines that the client makes up


class CacheCreation(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = 0


class Usage(Struct, gc=False):
    input_tokens: Count | None = 0
    output_tokens: Count | None = 0
    cache_read_input_tokens: Count | None = 0
    cache_creation_input_tokens: Count | None = 0
    cache_creation: CacheCreation | None = None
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
    def context(self) -> int:
        """The top level sums the iterations, so the last of them has the size."""
        own = [each for each in self.iterations or () if each.type == "message"]
        tokens = (own[-1] if own else self).tokens
        return tokens.total - tokens.output


def responses(id: str, model: str, usage: Usage) -> list[Response]:
    """A message, then each advisor call within it."""
    own = [] if model == SYNTHETIC else [Response(id, model, usage.tokens)]
    return own + advisor_calls(id, usage)


def advisor_calls(id: str, usage: Usage) -> list[Response]:
    return [
        Response(f"{id}/{index}", each.model or "advisor", each.tokens)
        for index, each in enumerate(usage.iterations or ())
        if each.type == "advisor_message"
    ]
