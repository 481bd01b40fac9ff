"""The JSON hook settings that Claude Code and Codex share. Only our own entries are touched."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from sidelight.errors import UserError
from sidelight.sources.hook_commands import is_ours

Json = dict[str, Any]


def parse(text: str) -> Json:
    """Refuses whatever could not be written back as it was meant."""
    try:
        document = json.loads(text if text.strip() else "{}", object_pairs_hook=_without_repeats)
        json.dumps(document, allow_nan=False, indent=1)
    except ValueError as error:
        raise UserError(f"it is not valid JSON: {error}") from error
    except RecursionError as error:
        raise UserError("it is nested too deeply") from error
    if not isinstance(document, dict):
        raise UserError("it is not a JSON object")
    if not isinstance(document.get("hooks") or {}, dict):
        raise UserError('its "hooks" is not an object')
    return document


def render(document: Json, before: str) -> str:
    """In the indentation and line ends of the text that it was parsed from."""
    if document == parse(before):
        return before
    indent = re.search(r'^([ \t]+)"', before, re.M)
    text = json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False)
    if before.endswith("\n") or not before.strip():
        text += "\n"
    # Half of a surrogate pair is valid JSON only as an escape.
    text = text.encode(errors="backslashreplace").decode()
    return text.replace("\n", "\r\n") if "\r\n" in before else text


def our_handlers(document: Json) -> Iterator[tuple[str, int, int, Json]]:
    """Each with its event, the index of its group and its index in that."""
    for event, groups in (document.get("hooks") or {}).items():
        for group_index, group in enumerate(groups if isinstance(groups, list) else ()):
            handlers = group.get("hooks") if isinstance(group, dict) else None
            for index, handler in enumerate(handlers if isinstance(handlers, list) else ()):
                if isinstance(handler, dict) and is_ours(handler.get("command")):
                    yield event, group_index, index, handler


def has_ours(text: str) -> bool:
    return any(our_handlers(parse(text)))


def commands(text: str) -> list[str]:
    """Ours, as they are installed."""
    return [handler["command"] for *_, handler in our_handlers(parse(text))]


def set_handlers(document: Json, wanted: Mapping[str, list[Json]]) -> None:
    """Make ours exactly `wanted`, by event. They keep their places, which Codex's trust names."""
    table = document.get("hooks") or {}
    missing = {event: list(handlers) for event, handlers in wanted.items()}
    surplus = []
    for event, group, index, _ in list(our_handlers(document)):
        if missing.get(event):
            table[event][group]["hooks"][index] = missing[event].pop(0)
        else:
            surplus.append((event, group, index))
    for event, group, index in reversed(surplus):
        del table[event][group]["hooks"][index]
        if not table[event][group]["hooks"]:
            del table[event][group]
        if not table[event]:
            del table[event]
    for event, handlers in missing.items():
        if not isinstance(table.setdefault(event, []), list):
            raise UserError(f'its "hooks.{event}" is not a list')
        table[event] += [{"hooks": [handler]} for handler in handlers]
    if table:
        document["hooks"] = table
    elif surplus:
        del document["hooks"]


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    table = dict(pairs)
    if len(table) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise UserError(f"it has the key {json.dumps(name)} twice in one object")
    return table
