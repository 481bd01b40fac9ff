"""Permission requests and questions, in one form for both versions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sidelight.fleet import events as ev
from sidelight.sources.opencode.session import Thread
from sidelight.sources.opencode.tools import describe, describe_request

_REPEATED = ("diff", "patch", "before", "after")  # of each file, and again in the whole diff
_SHELLS = ("bash", "shell")


@dataclass(frozen=True)
class Permission:
    id: str
    call: str | None
    action: str
    patterns: list[str]  # what it asks for
    always: list[str]  # what "always" would allow
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Form:
    """The agent's questions, or in version 2 any form that waits on the user."""

    id: str
    call: str | None
    questions: Any  # as the question tool takes them
    keys: list[str] = field(default_factory=list)  # version 2's names for the answers


def opened(thread: Thread, at: float, request: Permission | Form) -> Iterator[ev.Event]:
    if isinstance(request, Permission):
        use = describe_request(request.action, _covered(thread, request), thread.session.cwd)
    else:
        use = describe("question", {"questions": request.questions}, None)
        if request.call:  # the database may have shown it first, under the call's id
            yield ev.RequestClosed(thread.key, at, request.call)
    yield ev.RequestOpened(thread.key, at, request.id, use, thread.agent, request.call)


def _covered(thread: Thread, request: Permission) -> dict[str, Any]:
    """Everything that an allow lets happen: the request, and the call that waits on it."""
    facts = dict(request.metadata)
    if request.action == "edit" and (edit := _edit(facts, request.patterns)):
        return edit
    inputs = thread.inputs.get(request.call or "", {})
    facts = inputs | {name: value for name, value in facts.items() if inputs.get(name) != value}
    if request.action in _SHELLS:
        return {"command": "\n".join(request.patterns)} | facts
    # A lone pattern is given as text, which makes it the request's name.
    is_lone = len(request.patterns) == 1 and "pattern" not in facts
    return facts | ({"pattern": request.patterns[0]} if is_lone else {"patterns": request.patterns})


def _edit(facts: dict[str, Any], paths: list[str]) -> dict[str, Any] | None:
    given = facts.get("files")
    files = [file for file in given if isinstance(file, dict)] if isinstance(given, list) else []
    others = {name: value for name, value in facts.items() if name != "files"}
    if "diff" in facts:  # a patch: only its list of files shows a move
        listed = [{k: v for k, v in file.items() if k not in _REPEATED} for file in files]
        return others | ({"files": listed} if listed else {})
    patches = [file.get("patch") for file in files]
    if patches and all(isinstance(patch, str) for patch in patches):
        return others | {"filepath": ", ".join(paths), "diff": "".join(map(str, patches))}
    return None
