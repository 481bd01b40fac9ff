"""Telling which model a recorded name means, and who sold it.

Only wrappings that are known to leave the model the same come off. Any other suffix, such as
`-mini` or `:8b`, makes it a different model.
"""

import re
from typing import NamedTuple

BEDROCK, BEDROCK_REGIONAL = "aws", "aws-regional"

_BEDROCK = re.compile(
    r"(?:([a-z]{2,4}|us-gov|global|regional)\.)?"
    r"(?:anthropic|amazon|openai|meta|mistral|deepseek|qwen|moonshotai|xai|zai|google|nvidia|writer)"
    r"\.(.+?)(?:-v\d+(?::\d+)?|-\d:\d)?(?::\d+k)?"
)
# A context size, or OpenRouter's choice of route.
_OPTIONS = re.compile(r"\[\w+\]$|:(?:nitro|floor|exacto|online|beta)$")
_RELEASE = re.compile(
    r"(?:-v\d+)?-(?:20\d{6}|20\d\d-\d\d-\d\d|\d\d-\d\d|\d\d-20\d\d|latest|default|preview)(?:-v\d+)?$"
)
_CLAUDE_MODE = re.compile(r"-(?:thinking|v\d+:\d+)$")
_VERSION_FIRST = re.compile(r"^claude-(\d(?:-\d)?)-(opus|sonnet|haiku)")
_COMPACT_DATE = re.compile(r"-(20\d\d)(\d\d)(\d\d)$")
_DASHES = str.maketrans(".@ ", "---")
_LOCAL = re.compile(r"ollama(?:_chat)?|lm[-_]?studio|llama[-_.]?cpp|(?:hosted_)?vllm|oss|local")
# As the clients and gateways spell them, where genai-prices has another id.
_SELLERS = {
    "amazon-bedrock": BEDROCK,
    "bedrock": BEDROCK,
    "fireworks-ai": "fireworks",
    "fireworks_ai": "fireworks",
    "github_copilot": "github-copilot",
    "novita-ai": "novita",
    "together_ai": "together",
    "togetherai": "together",
    "xai": "x-ai",
    "z-ai": "zai",
}


class ModelName(NamedTuple):
    keys: tuple[str, ...]  # to look it up by, the most exact first
    sellers: tuple[str, ...]  # whose price lists to try before its maker's
    is_regional: bool
    is_free: bool
    is_local: bool


def parse_model(recorded: str, provider: str = "") -> ModelName:
    *route, name = _OPTIONS.sub("", recorded.strip().lower()[:300]).split("/")
    sellers = [_SELLERS.get(part, part) for part in (provider.lower(), *route) if part]
    is_regional = False
    if bedrock := _BEDROCK.fullmatch(name):
        is_regional, name = bedrock[1] != "global", bedrock[2]
        sellers = [BEDROCK_REGIONAL if is_regional else BEDROCK]
    name = name.translate(_DASHES)
    if name.startswith("databricks-"):
        name, sellers = name.removeprefix("databricks-"), ["databricks"]
    if name.startswith("claude-"):
        name = _CLAUDE_MODE.sub("", _VERSION_FIRST.sub(r"claude-\2-\1", name))
    keys = [name, _COMPACT_DATE.sub(lambda date: "-{}-{}-{}".format(*date.groups()), name)]
    while (shorter := _RELEASE.sub("", keys[-1])) != keys[-1]:
        keys.append(shorter)
    return ModelName(
        keys=tuple(dict.fromkeys(keys)),
        sellers=tuple(sellers),
        is_regional=is_regional,
        is_free=name.endswith((":free", "-free")),
        is_local=any(_LOCAL.fullmatch(seller) for seller in sellers),
    )
