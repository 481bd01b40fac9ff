"""Putting a tool call into words. Each client lists its own tools in its `tools` module."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sidelight.fleet.events import ToolUse
from sidelight.fleet.model import Text, ToolKind
from sidelight.sources.destinations import through_links, without_dots
from sidelight.sources.tool_forms import (
    MARK,
    Body,
    Fields,
    Form,
    field_lines,
    plain_value,
    questions_body,
)

LONGEST_CONTENT = 64_000
_LONGEST_TARGET = 300
# The first of these fields that a call has names it, unless a path does.
_SUBJECTS = ("command", "cmd", "pattern", "url", "query")
_LAST_RESORTS = ("subject", "description", "task_name", "skill", "name")


class Tool(NamedTuple):
    kind: ToolKind
    forms: tuple[Form, ...] = ()  # the first that fits is used
    hidden: tuple[str, ...] = ()  # fields that cannot change what happens
    off: tuple[str, ...] = ()  # switches that need no mention while they are false


_UNKNOWN = Tool("other")


@dataclass(frozen=True)
class Tools:
    """One client's tools."""

    by_name: dict[str, Tool]
    path_fields: tuple[str, ...]

    def describe(self, tool: str, given: Fields, cwd: str | None) -> ToolUse:
        """From the text alone. `content` holds the whole input, as a user must read it."""
        return self._describe(tool, given, cwd, cwd, follow_links=False)

    def describe_request(
        self, tool: str, given: Fields, cwd: str | None, asked_in: str | None = None
    ) -> ToolUse:
        """Also says where links lead now. `asked_in` is the agent's folder, if it has moved."""
        return self._describe(tool, given, cwd, asked_in or cwd, follow_links=True)

    def _describe(
        self, name: str, given: Fields, cwd: str | None, base: str | None, follow_links: bool
    ) -> ToolUse:
        tool = self.by_name.get(name, _UNKNOWN)
        body = _body(tool, given)
        description = given.get("description") if tool.kind in ("run", "spawn") else None
        said = (*body.used, *tool.hidden, "description" if isinstance(description, str) else None)
        rest = {
            field: value
            for field, value in given.items()
            if field not in said and not (value is False and field in tool.off)
        }
        paths = [*body.paths, *_texts(rest, self.path_fields)]
        notes = [line for field, value in rest.items() for line in field_lines(field, value)]
        notes += _destinations(paths, base, follow_links)
        mark = MARK if tool.forms or tool.kind == "ask" else ""
        content = "\n".join([*body.lines, *(mark + line for line in notes)])
        return ToolUse(
            name,
            tool.kind,
            " ".join(_target(tool, given, body, paths, cwd)[:_LONGEST_TARGET].split()),
            Text(content).clipped(LONGEST_CONTENT),
            description[:_LONGEST_TARGET] if isinstance(description, str) else "",
            body.questions,
        )


def text_of(content: object) -> Text:
    """The text of a message or result, given as a string or as blocks."""
    if isinstance(content, list):
        blocks = [block for block in content if isinstance(block, dict)]
        content = "\n".join(str(block.get("text") or f"[{block.get('type')}]") for block in blocks)
    return Text(content if isinstance(content, str) else "").clipped(LONGEST_CONTENT)


def _body(tool: Tool, given: Fields) -> Body:
    bodies = [questions_body(given)] if tool.kind == "ask" else (f.body(given) for f in tool.forms)
    return next(filter(None, bodies), Body([]))


def _texts(given: Fields, names: tuple[str, ...]) -> list[str]:
    return [given[name] for name in names if isinstance(given.get(name), str)]


def _target(tool: Tool, given: Fields, body: Body, paths: list[str], cwd: str | None) -> str:
    if body.questions:
        return body.questions[0].text
    if tool.kind == "plan":
        return ""
    if tool.kind != "edit" and (subjects := _texts(given, _SUBJECTS)):
        return subjects[0]
    if not paths:
        return next(iter(_texts(given, _LAST_RESORTS)), "")
    path = without_dots(paths[0], cwd)
    return path[len(cwd) + 1 :] if cwd and path.startswith((f"{cwd}/", f"{cwd}\\")) else path


def _destinations(paths: list[str], cwd: str | None, follow_links: bool) -> Iterator[str]:
    """No field can pass for these lines: a name with a space in it is quoted."""
    linked = through_links(paths, cwd) if follow_links and paths else {}
    for path in dict.fromkeys(paths):
        for place in (linked or {}).get(path) or [without_dots(path, cwd)]:
            if place != path:
                yield f"leads to: {plain_value(place)}"
    if linked is None:
        yield "links not checked: the disk did not answer"
