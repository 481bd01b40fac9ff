"""A plan's Markdown as blocks. Only marks of formatting go: every word, link and comment stays."""

import re

from sidelight.content.exact import visible
from sidelight.content.parts import Block, BlockStyle

BULLET = "• "
_FENCE = re.compile(r" *(`{3,}|~{3,})([^`]*)")
_HEADING = re.compile(r"#{1,6} +(\S.*)")
_BULLET = re.compile(r"^( *)[-*] +")
# Code comes first in the pattern, so that stars inside it stay.
_INLINE = re.compile(r"(?<!`)`([^`]+)`(?!`)|(?<![^\s(])\*\*(\w[^*]*)\*\*(?![^\s.,:;)])")


def plan_blocks(markdown: str) -> list[Block]:
    """A block for each heading, paragraph, list item and piece of code."""
    lines: list[tuple[BlockStyle, list[str]]] = []
    fence = ""
    for line in markdown.replace("\r\n", "\n").split("\n"):
        line = line.rstrip(" ")
        if fence and line.strip(" ") == fence:
            fence = ""
        elif fence:
            lines[-1][1].append(visible(line, is_code=True))
        elif found := _FENCE.fullmatch(line):
            fence, about = found[1], found[2].strip(" ")
            is_language = re.fullmatch(r"[a-z]{0,10}", about)
            lines.append(("code", [] if is_language else [visible(about, is_code=True)]))
        elif found := _HEADING.fullmatch(line):
            lines.append(("heading", [_inline(found[1])]))
        elif line:
            lines.append(("prose", [_inline(_BULLET.sub(rf"\1{BULLET}", line))]))
    return [Block(style, "\n".join(texts)) for style, texts in lines if texts]


def _inline(line: str) -> str:
    return visible(_INLINE.sub(lambda found: found[1] or found[2].replace("`", ""), line))
