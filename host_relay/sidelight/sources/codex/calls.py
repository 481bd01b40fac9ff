"""One thread's tool calls. The model's call, the finished item and the output each tell a part."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from sidelight.fleet import events as ev
from sidelight.fleet.model import Outcome
from sidelight.sources.codex.records import Change, Item, Payload
from sidelight.sources.codex.script import calls_in
from sidelight.sources.codex.session import CodexSession
from sidelight.sources.codex.tools import command_line
from sidelight.sources.records import Unreadable, decode
from sidelight.sources.session import remember
from sidelight.sources.tools import text_of

_ANYTHING = msgspec.json.Decoder()
_MOST_OPEN = 100
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_REFUSED = re.compile(r"Rejected\(|rejected by user|reject command|blocked by \w+ hook")
_FAILED = re.compile(r"Script failed|[\w ]{1,40} (?:failed|error)\b|failed to |unsupported call")
_FAILED_TOOL = re.compile(r"^Script error:\n(\w+) (?:verification )?failed", re.MULTILINE)


class Calls:
    def __init__(self, session: CodexSession, agent: str) -> None:
        self._session = session
        self._agent = agent
        self.may_ask = False  # in this turn, leaving the sandbox needs the user's consent
        self._open: dict[str, ev.CallStarted] = {}  # those that no item has settled
        self._later: dict[str, list[ev.ToolUse]] = {}  # what each script may call after its first

    def called(self, at: float, payload: Payload) -> Iterator[ev.Event]:
        id, tool = payload.call_id or f"{self._agent}@{at}", payload.name or "shell"
        given = payload.input or payload.action or _parsed(payload.arguments)
        scripted = tool == "exec" and isinstance(given, str)
        if scripted:
            if not (calls := calls_in(given)):
                return
            (tool, given), *later = calls
            remember(self._later, id, [self._session.use(*call) for call in later], _MOST_OPEN)
        for event in self._session.call_started(at, self._agent, id, tool, given, scripted):
            if isinstance(event, ev.CallStarted):
                remember(self._open, id, event, _MOST_OPEN)
                if self.may_ask and _leaves_sandbox(given):
                    request = ev.RequestOpened(event.session, at, id, event.use, self._agent, id)
                    self._session.escalated.append(request)
            yield event

    def completed(self, at: float, began: float, item: Item) -> Iterator[ev.Event]:
        key, use, ids = self._session.key, self._session.use(*_call_of(item)), [item.id]
        known = self._open.pop(item.id, None) or self._take_guess(use, began)
        if known is None:
            for later in self._later.values():
                if match := next((call for call in later if _same(call, use)), None):
                    del later[: later.index(match) + 1]
            yield ev.CallStarted(key, began, item.id, use, self._agent)
        elif known.guessed:
            ids.append(known.id)
            if known.id in self._later:  # hooks know the call by the item's id
                yield ev.CallStarted(key, known.at, item.id, known.use, self._agent)
        self._session.settle(self._agent, at, use.target)
        for id in ids:
            yield ev.CallEnded(key, at, id, _item_outcome(item), text_of(item.aggregated_output))

    def answered(self, at: float, payload: Payload) -> Iterator[ev.Event]:
        key, id = self._session.key, payload.call_id or ""
        outcome, text = _read_output(payload.output)
        if text.startswith("Script running"):
            return
        later, known = self._later.pop(id, []), self._open.get(id)
        failed = _FAILED_TOOL.search(text) if outcome != "ok" else None
        if failed and not known:  # its first call is over, and a call that fails gets no item
            tool = self._session.use(failed[1], {}).tool
            if use := next((call for call in later if call.tool == tool), None):
                known = ev.CallStarted(key, at, f"{id}/failed", use, self._agent, guessed=True)
                yield known
        if known:
            self._session.settle(self._agent, at, known.use.target)
            # A command that was interrupted or left running gets its item later.
            sure = outcome in ("failed", "denied")
            yield ev.CallEnded(key, at, known.id, outcome, text_of(text), sure)
            if sure or known.use.kind != "run":
                self._open.pop(id, None)

    def _take_guess(self, use: ev.ToolUse, began: float) -> ev.CallStarted | None:
        for id, call in reversed(self._open.items()):
            current = id in self._later or began < call.at + 60
            if call.guessed and call.at <= began + 1 and current and _same(call.use, use):
                return self._open.pop(id)
        return None


def _same(written: ev.ToolUse, reported: ev.ToolUse) -> bool:
    """An item lists a patch's files in its own order, and by their full paths."""
    return written.tool == reported.tool and (
        written.kind != "run" or written.target == reported.target
    )


def _leaves_sandbox(given: object) -> bool:
    return isinstance(given, dict) and (
        given.get("sandbox_permissions") in ("require_escalated", "with_additional_permissions")
        or given.get("with_escalated_permissions") is True
    )


def _parsed(text: object) -> Any:
    with suppress(Unreadable):
        return decode(_ANYTHING, text) if isinstance(text, str) else text
    return text


def _call_of(item: Item) -> tuple[str, object]:
    if item.type == "CommandExecution":
        return "Bash", {"command": command_line(item.command)}
    if item.type == "FileChange":
        files = [_patch(path, change) for path, change in (item.changes or {}).items()]
        return "apply_patch", "\n".join(["*** Begin Patch", *files, "*** End Patch"])
    if item.type == "WebSearch":
        return "web_search", {"query": item.query}
    return f"mcp__{item.server}__{item.tool}", item.arguments


def _patch(path: str, change: Change) -> str:
    sign = "+" if change.type == "add" else "-"
    body = change.unified_diff.splitlines() or [sign + line for line in change.content.splitlines()]
    return "\n".join([f"*** {change.type.capitalize()} File: {path}", *body])


def _item_outcome(item: Item) -> Outcome:
    if item.status == "declined":
        return "denied"
    if item.exit_code == -1:
        return "interrupted"
    return "failed" if item.exit_code or item.status == "failed" else "ok"


def _read_output(output: object) -> tuple[Outcome, str]:
    """Judged by Codex's own words, which come before the command's."""
    text = text_of(output).text
    match _parsed(text) if text.startswith('{"output"') else None:
        case {"output": str(inner), "metadata": {"exit_code": int(code)}}:  # old versions
            return ("failed" if code else "ok"), inner
    header = text.partition("Output:\n")[0][:1000]
    if header.startswith("aborted") or "\naborted by user" in header:
        return "interrupted", text
    if code_given := _EXIT_CODE.search(header):
        return ("failed" if int(code_given[1]) else "ok"), text
    error = text.rpartition("Script error:\n")[2] if header.startswith("Script failed") else header
    if _REFUSED.search(error.partition("\n")[0]):
        return "denied", text
    return ("failed" if _FAILED.match(header) else "ok"), text
