"""How a stored task and its changes are shown."""

from itertools import groupby

from sidelight.content.blocks import SIGNS, input_blocks
from sidelight.content.parts import Block, BlockStyle
from sidelight.content.states import turn_ending
from sidelight.content.text import clean_lines
from sidelight.history.material import Diff
from sidelight.history.model import Task

_LINE_STYLES = {sign: style for style, sign in SIGNS.items()}


def task_state(task: Task, now: float) -> str:
    """By its outcome, or else by how its last turn ended."""
    if task.succeeded is not None:
        return "done" if task.succeeded else "failed"
    if task.ending is None and task.is_open(now):
        return "working"
    return turn_ending(task.ending)[0]


def diff_blocks(diff: Diff) -> list[Block]:
    lines = clean_lines(diff.text)
    if diff.origin == "transcript":
        return input_blocks(lines, "code", is_diff=True)
    styled: list[tuple[BlockStyle, str]] = []
    in_hunk = False  # outside one, "--- a/file" is no removed line
    for line in lines:
        if line.startswith(("commit ", "diff ")):
            in_hunk = False
            is_file = line.startswith("diff ")
            styled.append(("field", line.rpartition(" b/")[2]) if is_file else ("heading", line))
        elif line.startswith("@@"):
            in_hunk = True
            styled.append(("note", line))
        elif in_hunk and line[:1] in _LINE_STYLES:
            styled.append((_LINE_STYLES[line[0]], line[1:]))
        elif line and not line.startswith(("index ", "--- ", "+++ ")):
            styled.append(("note", line))
    runs = groupby(styled, key=lambda line: line[0])
    return [Block(style, "\n".join(text for _, text in run)) for style, run in runs]
