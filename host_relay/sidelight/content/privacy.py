"""Privacy by allow-list: any text in the fleet is blank unless its field is listed here.

Numbers, flags and fixed choices pass. Collections are redacted as they are read, since a screen
looks at only a few of a session's thousands of steps.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar, cast

from msgspec import Struct, inspect
from msgspec.structs import replace

from sidelight.fleet import model
from sidelight.history.model import Task

T = TypeVar("T")
Redact = Callable[[Any], Any]

PUBLIC_TEXT: dict[type, str] = {
    model.Session: "key id client client_name account machine project branch name forked_from",
    model.Agent: "id parent_id tool_use_id workflow_id type model effort activity",
    model.Call: "id tool spawned",
    model.Message: "id",
    model.Problem: "category model request_ids",
    model.Request: "id agent_id tool call_id",
    model.Turn: "id",
    model.Job: "id",
    model.Workflow: "id",
    model.WorkflowAgent: "agent_id",
    model.Moment: "session agent_id",
    Task: "id session client machine project branch",
}
KEYED_BY_ID: dict[type, str] = {model.Session: "agents workflows"}  # other dicts are emptied
_HOLD_NO_TEXT = (
    inspect.NoneType, inspect.BoolType, inspect.IntType, inspect.FloatType,
    inspect.LiteralType, inspect.EnumType,
)  # fmt: skip


def redacted(value: T) -> T:
    """A struct, or a collection of them, with its private text blank. Keys must be ids."""
    if isinstance(value, Struct):
        changes = {name: redact(getattr(value, name)) for name, redact in _rules(type(value))}
        return replace(value, **changes)
    if value is None or type(value) in (_RedactedMapping, _RedactedSequence):
        return value
    if isinstance(value, list):
        return cast(T, _RedactedSequence(value) if value else [])
    if isinstance(value, tuple):
        return cast(T, tuple(map(redacted, value)))
    if isinstance(value, dict | Mapping):
        return cast(T, _RedactedMapping(value) if value else {})
    raise TypeError(f"Privacy has no rule for {type(value).__name__}")


@cache
def _rules(struct: type[Struct]) -> list[tuple[str, Redact]]:
    public = PUBLIC_TEXT.get(struct, "").split()
    fields = cast(inspect.StructType, inspect.type_info(struct)).fields
    rules = {field.name: _rule(field.type) for field in fields if field.name not in public}
    rules |= dict.fromkeys(KEYED_BY_ID.get(struct, "").split(), redacted)
    return [(name, rule) for name, rule in rules.items() if rule]


def _rule(kind: inspect.Type) -> Redact | None:
    """None if a value of this type passes as it is."""
    match kind:
        case inspect.StrType():
            return lambda _: ""
        case inspect.StructType(cls=struct):
            return redacted if _rules(struct) else None
        case inspect.UnionType(types=members):
            rules = set(map(_rule, members)) - {None}
            if len(rules) == 1 and redacted in rules:
                return redacted
            return (lambda _: None) if rules else None
        case inspect.CollectionType(item_type=item) if _rule(item) in (redacted, None):
            return _rule(item)
        case inspect.CollectionType():
            return lambda _: ()
        case inspect.DictType():
            return lambda _: {}
    return None if isinstance(kind, _HOLD_NO_TEXT) else lambda _: None


class _RedactedMapping(Mapping[str, Any]):
    def __init__(self, source: Mapping[str, Any]) -> None:
        self._source = source
        self._done: dict[str, Any] = {}

    def __getitem__(self, key: str) -> Any:
        if key not in self._done:
            self._done[key] = redacted(self._source[key])
        return self._done[key]

    def __contains__(self, key: object) -> bool:
        return key in self._source

    def __iter__(self) -> Iterator[str]:
        return iter(self._source)

    def __len__(self) -> int:
        return len(self._source)


class _RedactedSequence(Sequence[Any]):
    def __init__(self, source: Sequence[Any]) -> None:
        self._source = source

    def __getitem__(self, index: int | slice) -> Any:
        return redacted(self._source[index])

    def __iter__(self) -> Iterator[Any]:
        return map(redacted, self._source)

    def __len__(self) -> int:
        return len(self._source)
