"""Putting a tool call into words. The clients' tools differ mostly in spelling."""

import json
import re
from difflib import SequenceMatcher
from typing import Any

from sidelight.fleet.events import ToolUse
from sidelight.fleet.model import Question, Text, ToolKind

LONGEST_CONTENT = 64_000
_LONGEST_TARGET = 300
_MOST_LINES_TO_MATCH = 300  # matching is quadratic

_TARGETS = (
    "command", "cmd", "filepath", "notebookpath", "pattern", "url", "query", "path",
    "subject", "description", "taskname", "skill", "name",
)  # fmt: skip
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_UNIFIED_HEAD = re.compile(r"^Index: (.+)\n=+\n--- \1\n\+\+\+ \1$", re.MULTILINE)


class Tools:
    """One client's tools: their names, separated by spaces, for each kind."""

    def __init__(self, names: dict[ToolKind, str]) -> None:
        self._kinds = {name: kind for kind, listed in names.items() for name in listed.split()}

    def describe(self, tool: str, given: dict[str, Any], cwd: str | None) -> ToolUse:
        return _describe(tool, self._kinds.get(tool, "other"), given, cwd)


def _describe(tool: str, kind: ToolKind, given: dict[str, Any], cwd: str | None) -> ToolUse:
    """`content` holds the whole input, since it is what a user reads before allowing it."""
    fields = {_plain(name): value for name, value in given.items()}
    if len(fields) != len(given):  # two spellings of one key: hide neither
        kind, fields = "other", dict(given)
    target = next((fields[key] for key in _TARGETS if isinstance(fields.get(key), str)), "")
    description = _take(fields, "description") if kind in ("run", "spawn") else ""
    questions = _questions(fields.get("questions")) if kind == "ask" else ()
    lines: list[str] = []
    if kind == "run":
        lines = [_take(fields, "command") or _take(fields, "cmd")]
        fields.pop("timeout", None)
    elif kind == "edit":
        lines, target = _edit(fields, target)
    elif kind == "plan":
        lines, target = [_take(fields, "plan")], ""
        fields.pop("planfilepath", None)
    elif questions:
        del fields["questions"]
        lines, target = [_question_text(each) for each in questions], questions[0].text
    prefix = {"run": "# ", "edit": "@ "}.get(kind, "")
    for name, value in given.items():
        if name in fields or _plain(name) in fields:
            shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            lines.append(f"{prefix}{name}: {shown}")
    if kind != "run" and cwd and target.startswith((f"{cwd}/", f"{cwd}\\")):
        target = target[len(cwd) + 1 :]
    target = " ".join(target[:_LONGEST_TARGET].split())
    content = Text("\n".join(lines)).clipped(LONGEST_CONTENT)
    return ToolUse(tool, kind, target, content, description[:_LONGEST_TARGET], questions)


def text_of(content: object) -> Text:
    """The text of a message or result, given as a string or as blocks."""
    if isinstance(content, list):
        blocks = [block for block in content if isinstance(block, dict)]
        content = "\n".join(str(each.get("text") or f"[{each.get('type')}]") for each in blocks)
    return Text(content if isinstance(content, str) else "").clipped(LONGEST_CONTENT)


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _take(fields: dict[str, Any], name: str) -> str:
    return str(fields.pop(name)) if isinstance(fields.get(name), str) else ""


def _edit(fields: dict[str, Any], target: str) -> tuple[list[str], str]:
    if patch := _take(fields, "command") or _take(fields, "patchtext") or _take(fields, "diff"):
        files = _PATCHED_FILE.findall(patch)
        patch = _UNIFIED_HEAD.sub(r"@ \1", patch)
        lines = [_patch_line(line) for line in patch.rstrip("\n").split("\n")]
        shown = [line for line in lines if line not in ("@ Begin Patch", "@ End Patch")]
        return shown, files[0] if files else _take(fields, "filepath")
    lines = [f"@ {_take(fields, 'filepath') or _take(fields, 'notebookpath')}"]
    if fields.get("replaceall") is False:
        del fields["replaceall"]
    old = _take(fields, "oldstring")
    new = _take(fields, "newstring") or _take(fields, "content") or _take(fields, "newsource")
    return lines + _diff(old, new), target


def _patch_line(line: str) -> str:
    if line.startswith(("+", "-", " ", "@")):
        return line
    return "@ " + line.removeprefix("*** ")


def _diff(old_text: str, new_text: str) -> list[str]:
    old = old_text.split("\n") if old_text else []
    new = new_text.split("\n") if new_text else []
    if not old and new and not new[-1]:
        new.pop()
    spans = [("replace", 0, len(old), 0, len(new))]
    if max(len(old), len(new)) <= _MOST_LINES_TO_MATCH:
        spans = list(SequenceMatcher(None, old, new).get_opcodes())
    lines = []
    for change, old_start, old_end, new_start, new_end in spans:
        lines += [(" " if change == "equal" else "-") + line for line in old[old_start:old_end]]
        lines += ["+" + line for line in new[new_start:new_end] if change != "equal"]
    return lines


def _questions(given: Any) -> tuple[Question, ...]:
    try:
        return tuple(
            Question(
                str(each["question"]),
                tuple((str(o["label"]), str(o.get("description", ""))) for o in each["options"]),
                bool(each.get("multiSelect") or each.get("multiple")),
            )
            for each in given
        )
    except (AttributeError, KeyError, TypeError):
        return ()


def _question_text(question: Question) -> str:
    return "\n".join([question.text, *(f"- {label}: {note}" for label, note in question.options)])
