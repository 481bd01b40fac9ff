"""A tool's input as lines to read, such that two different inputs never give the same lines.

A form shows the main fields in a familiar way: a command, a diff, a patch. Every other field
follows on a line of its own. Lines that start with MARK are ours, so a form that could not keep
an agent's text from passing for one declines, and its fields are listed like any others.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from sidelight.fleet.model import Question

MARK = "@ "

Fields = dict[str, Any]

_MOST_LINES_TO_MATCH = 300  # matching is quadratic
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_.-]+")
_LIKE_JSON = re.compile(r'["\[{]|(?:true|false|null|NaN|-?Infinity|-?\d[\d.eE+-]*)\Z')
_LIKE_A_FIELD = re.compile(r'["|*@-]|.*:(?: |\Z)|End of File\Z')
_PATCH = re.compile(r"\*\*\* Begin Patch\n(.+)\n\*\*\* End Patch\n?", re.DOTALL)
_PATCH_HEAD = re.compile(r"\*\*\* (?:((?:Add|Update|Delete) File|Move to): (.+)|End of File)")
_UNIFIED_HEAD = re.compile(r"^Index: (.+)\n=+\n--- \1\n\+\+\+ \1$", re.MULTILINE)


class Body(NamedTuple):
    lines: list[str]
    used: tuple[str, ...] = ()  # the fields that the lines cover
    paths: tuple[str, ...] = ()  # the files that they name
    questions: tuple[Question, ...] = ()


class Form(ABC):
    def __init__(self, *names: str) -> None:
        """`names` are the fields that it shows, in the order that `show` takes them."""
        self.names = names

    def body(self, given: Fields) -> Body | None:
        values: list[Any] = [given.get(name) for name in self.names]
        return self.show(*values) if all(isinstance(value, str) for value in values) else None

    @abstractmethod
    def show(self, *values: str) -> Body | None:
        """None if they cannot be shown this way without ambiguity."""


class Verbatim(Form):
    """A command or a plan."""

    def show(self, *values: str) -> Body | None:
        [text] = values
        return Body([text], self.names) if text and not _has_mark(text) else None


class NewFile(Form):
    """A path, and all that the file will hold."""

    def show(self, *values: str) -> Body:
        path, text = values
        added = [f"+{line}" for line in text.removesuffix("\n").split("\n")] if text else []
        ending = [] if text.endswith("\n") else [f"{MARK}(no final newline)"]
        return Body([_heading(path), *added, *ending], self.names, (path,))


class Replacement(Form):
    """A path, the old text and the new."""

    def show(self, *values: str) -> Body | None:
        path, old, new = values
        # With no old text it would look like a NewFile.
        return Body([_heading(path), *_diff(old, new)], self.names, (path,)) if old else None


class Patch(Form):
    """The text of an apply_patch call."""

    def show(self, *values: str) -> Body:
        [text] = values
        # Clients trim a line before they ask whether it is a heading.
        heads = (_PATCH_HEAD.fullmatch(line.strip()) for line in text.split("\n"))
        paths = tuple(head[2] for head in heads if head and head[2])
        patch = _PATCH.fullmatch(text)
        lines: list[str] = []
        for line in patch[1].split("\n") if patch else ():
            if head := _PATCH_HEAD.fullmatch(line):
                lines.append(MARK + (f"{head[1]}: {_label(head[2])}" if head[1] else "End of File"))
            elif not lines or line.startswith(MARK) or line.lstrip().startswith("***"):
                return Body([], paths=paths)
            else:
                lines.append(line)
        return Body(lines, self.names if lines else (), paths)


class UnifiedDiff(Form):
    """A path, and a diff in which each file has an `Index:` heading."""

    def show(self, *values: str) -> Body | None:
        path, diff = values
        if _has_mark(diff) or "\n@@" not in diff or not diff.endswith("\n"):
            return None
        paths = tuple(_UNIFIED_HEAD.findall(diff))
        text = _UNIFIED_HEAD.sub(lambda head: _heading(head[1]), diff[:-1])
        return Body([text], self.names if paths == (path,) else self.names[1:], paths)


def questions_body(given: Fields) -> Body | None:
    try:
        questions = tuple(map(_question, given["questions"]))
    except (AttributeError, KeyError, TypeError):
        return None
    lines = []
    for question in questions:
        bullet = "*" if question.multiple else "-"
        lines.append(_unlike_markup(question.text))
        lines += [f"{bullet} {_label(name)}: {_line(note)}" for name, note in question.options]
    return Body(lines, ("questions",), questions=questions) if questions else None


def field_lines(name: str, value: object) -> list[str]:
    """`name: value`. Text of several lines follows its name, with a bar before each line."""
    name = name if _PLAIN_NAME.fullmatch(name) else _quoted(name)
    if isinstance(value, str) and "\n" in value:
        return [f"{name}:", *(f"| {line}" for line in value.split("\n"))]
    return [f"{name}: {plain_value(value)}"]


def plain_value(value: object) -> str:
    """JSON, except for text that cannot be taken for anything else."""
    is_plain = isinstance(value, str) and value and not _LIKE_JSON.match(value)
    return _line(str(value)) if is_plain else _quoted(value)


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _line(text: str) -> str:
    is_plain = text.isprintable() and text == text.strip() and not text.startswith('"')
    return text if is_plain else _quoted(text)


def _label(text: str) -> str:
    """Text that stands where a field's name or one of our notes could."""
    is_odd = not text or text.startswith("(") or _LIKE_A_FIELD.match(text)
    return _quoted(text) if is_odd else _line(text)


def _unlike_markup(text: str) -> str:
    return _quoted(text) if not text or text.startswith((MARK, "- ", "* ")) else _line(text)


def _heading(path: str) -> str:
    return MARK + _label(path)


def _has_mark(text: str) -> bool:
    return f"\n{MARK}" in f"\n{text}"


def _diff(old_text: str, new_text: str) -> Iterator[str]:
    old, new = old_text.split("\n"), new_text.split("\n") if new_text else []
    spans = [("replace", 0, len(old), 0, len(new))]
    if max(len(old), len(new)) <= _MOST_LINES_TO_MATCH:
        spans = list(SequenceMatcher(None, old, new).get_opcodes())
    for change, old_start, old_end, new_start, new_end in spans:
        yield from ((" " if change == "equal" else "-") + line for line in old[old_start:old_end])
        yield from ("+" + line for line in new[new_start:new_end] if change != "equal")


def _question(given: Fields) -> Question:
    options = given.get("options") or ()
    return Question(
        str(given["question"]),
        tuple((str(option["label"]), str(option.get("description", ""))) for option in options),
        bool(given.get("multiSelect") or given.get("multiple")),
    )
