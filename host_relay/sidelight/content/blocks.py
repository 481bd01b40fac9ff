"""A tool's input as blocks."""

from collections.abc import Iterable
from itertools import groupby

from sidelight.content.parts import Block, BlockStyle

SIGNS: dict[BlockStyle, str] = {"added": "+", "removed": "-", "context": " "}
_STYLES = {sign: style for style, sign in SIGNS.items()}
FIELD = "@ "  # starts a line that names a file or a field; sources let no agent's line start so
_VALUE = "@ |"  # one line of a long field


def input_blocks(lines: Iterable[str], body: BlockStyle, is_diff: bool = False) -> list[Block]:
    """Each field has a block to itself. Other lines are in the style of the `body`."""

    def styled(line: str) -> tuple[BlockStyle, str]:
        if line.startswith(FIELD):
            return ("code", line) if line.startswith(_VALUE) else ("field", line[len(FIELD) :])
        return (_STYLES[line[0]], line[1:]) if is_diff and line[:1] in _STYLES else (body, line)

    blocks = []
    for style, run in groupby(map(styled, lines), key=lambda line: line[0]):
        texts = [text for _, text in run]
        joined = texts if style == "field" else ["\n".join(texts)]
        blocks += [Block(style, text) for text in joined]
    return blocks
