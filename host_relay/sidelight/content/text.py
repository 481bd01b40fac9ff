"""Making an agent's text safe to show, and making it fit.

A `limit` is in the units of `measure`: terminal columns, unless a font's measure is given.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

Measure = Callable[[str], int]
Cut = Callable[[str, int, Measure], str]

ELLIPSIS = "…"
_MOST_IN_A_GRAPHEME = 12  # characters; the longest emoji has ten, and a pile of accents has no end
_ANSI = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
    r"|(?:\x1b[\]PX^_]|[\x90\x9d])[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)"
    r"|\x1b[ -/]*[0-~]"
)
# Controls, bidirectional codes and other invisibles. Joiners stay: emoji and Persian need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\ufeff\ufff9-\ufffb\U000e0000-\U000e007f]"
)
_ONE_BY_ONE = re.compile(
    "[ -~\\xa0-\\xac\\xae-\\u02ff–…]*"
)  # none of these joins its neighbour or is wide
_SURROGATE = re.compile("[\ud800-\udfff]")


def clean(text: str) -> str:
    """On one line, with single spaces and no control, ANSI or bidirectional codes."""
    return " ".join(_printable(text).split())


_clean_once = lru_cache(maxsize=2048)(clean)  # every screen names every session


def one_line(text: str | None, longest: int = 600) -> str:
    """The start of a text, cleaned."""
    return _clean_once(text[:longest]) if text else ""


def clean_lines(text: str) -> list[str]:
    """Like `clean`, but it keeps lines and indentation."""
    return [line.expandtabs(4).rstrip() for line in _printable(text).splitlines()]


def graphemes(text: str) -> Iterable[str]:
    """What a reader takes for single characters."""
    if _ONE_BY_ONE.fullmatch(text):
        return text
    import regex  # slow to import, and most text has no need of it

    return (found[0][:_MOST_IN_A_GRAPHEME] for found in regex.finditer(r"\X", text))


def columns(text: str) -> int:
    """Its width in a terminal."""
    if _ONE_BY_ONE.fullmatch(text):
        return len(text)
    from rich.cells import cell_len  # most text has no need of it

    return cell_len(text)


def cut(text: str, limit: int, measure: Measure = columns) -> str:
    """Cleaned, and ending in an ellipsis if it had to lose its end."""
    pieces = _leading(graphemes(clean(text)), limit, measure)
    if not pieces or pieces[-1]:
        return "".join(pieces)
    room = limit - measure(ELLIPSIS)
    return "".join(_leading(pieces, room, measure)).rstrip(" ·") + ELLIPSIS if room >= 0 else ""


def cut_phrase(phrase: str, limit: int, measure: Measure = columns) -> str:
    """For our own words, with dots between: whole parts go before any is cut."""
    parts = clean(phrase).split(" · ")
    while len(parts) > 1 and measure(" · ".join(parts)) > limit:
        parts.pop()
    return cut(" · ".join(parts), limit, measure)


def cut_command(command: str, limit: int, measure: Measure = columns) -> str:
    """Without a shell's continuation marks. One too long ends with its first line, or a word."""
    lines = clean(command).split(" \\ ")
    whole = " ".join(lines)
    short = cut(whole, limit, measure)
    if short == whole or not short:
        return short
    kept = short.removesuffix(ELLIPSIS)
    for start in (lines[0], whole[: len(kept) + 1].rpartition(" ")[0]):
        start = start.rstrip(" -|&;")
        if start and len(kept) // 2 <= len(start) <= len(kept):
            return start + ELLIPSIS
    return short


def cut_path(path: str, limit: int, measure: Measure = columns) -> str:
    """Cleaned, and without its middle if need be: whole folders first, the file's name last."""
    pieces = list(graphemes(clean(path)))
    if sum(map(measure, pieces)) <= limit:
        return "".join(pieces)
    room = limit - measure(ELLIPSIS)
    if room < 0:
        return ""
    breaks = [index for index, piece in enumerate(pieces) if piece in ("/", "\\") and index]
    name = pieces[breaks[-1] :] if breaks else pieces
    if (spare := room - sum(map(measure, name))) < 0:
        name = name[1:] if breaks else name
        tail = _leading(reversed(name), room if breaks else room // 2, measure)[::-1]
        head = [] if breaks else _leading(name, room - sum(map(measure, tail)), measure)
        return "".join([*head, ELLIPSIS, *tail])
    head = pieces[: breaks[0] + 1]
    if (needed := sum(map(measure, head))) > spare:
        head, needed = [], 0
    kept = len(_leading(reversed(pieces), room - needed, measure)) - 1
    start = next(at for at in breaks if len(pieces) - at <= kept)
    return "".join([*head, ELLIPSIS, *pieces[start:]])


def cut_for(kind: str) -> Cut:
    """What suits the target of a tool of this kind."""
    return cut_path if kind in ("read", "edit", "web") else cut_command if kind == "run" else cut


def wrap(line: str, limit: int, measure: Measure = columns) -> Iterator[str]:
    """Break a cleaned line into rows that fit, after a space if it can. Nothing is lost."""
    row: list[str] = []
    used = after_space = 0
    for piece in graphemes(line):
        width = measure(piece)
        while row and used + width > limit:
            end = after_space if after_space > len(row) // 3 and piece != " " else len(row)
            yield "".join(row[:end])
            row, after_space = row[end:], 0
            used = sum(map(measure, row))
        row.append(piece)
        used += width
        if piece == " ":
            after_space = len(row)
    yield "".join(row)


def _printable(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = _INVISIBLE.sub("", _ANSI.sub("", _SURROGATE.sub("\ufffd", text)))
    return unicodedata.normalize("NFC", text)


def _leading(pieces: Iterable[str], limit: int, measure: Measure) -> list[str]:
    """As many as fit, then an empty string if any did not."""
    kept: list[str] = []
    for piece in pieces:
        limit -= measure(piece)
        if limit < 0:
            return [*kept, ""]
        kept.append(piece)
    return kept
