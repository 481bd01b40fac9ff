"""What a reply in Markdown comes to: its first sentence, and the question that it ends with."""

import re
import unicodedata
from typing import Literal, NamedTuple

LONGEST = 300
_LINES_READ = 60  # at each end of a reply

_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_HEADING = re.compile(r"#{1,6}\s+(.*?)[\s#]*|(?:\*\*|__)([^*_]{1,60}?)[:：]?(?:\*\*|__)[:：]?")
_ITEM = re.compile(r"(?:[-*+•]|\(?(?:\d{1,2}|[a-dA-D])[.)])\s+(?:\[[ xX]\]\s+)?")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_CODE_OR_EMPHASIS = re.compile(
    r"`+(?P<code>[^`]+)`+|\*\*|~~|(?<![\w*])(?P<mark>[*_])(?P<word>[^\s*_][^*_]*)(?P=mark)(?!\w)"
)
_QUESTION_MARKS = "?？؟\u037e፧⁇⁈⁉‽"
# Scripts that put no space after a sentence have marks of their own.
_SENTENCE_END = re.compile(r"[.!?…؟\u037e।॥۔։።፧။។]+[\"'”’»)]*\s+|[。！？]+[」』）”]*\s*")
_ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|vs|cf|approx|Mr|Mrs|Ms|Dr|z\. ?B|[A-Zz]))\.\s+$")
# Greek asks with a semicolon, Armenian inside a word, and Japanese often with a particle alone.
_UNMARKED_QUESTION = re.compile(r"[α-ωά-ώ];$|՞|(?:ですか|ますか|ませんか|しょうか|吗|嗎)。?$")
_ASIDE = re.compile(r"\s*[(（\[][^()（）\[\]]{1,80}[)）\]]$")  # such as "(yes/no)"
_SHORTEST = 12  # "Done." alone says little, so the next sentence joins it


class _Line(NamedTuple):
    kind: Literal["prose", "item", "heading", "other"]
    text: str


def first_sentence(reply: str) -> str:
    """Never a heading, code or a table, unless the reply has nothing else."""
    lines = _lines(reply.strip().splitlines()[:_LINES_READ])
    for kinds in (("prose", "item"), ("heading",), ("other",)):
        texts = [_plain(line.text) for line in lines if line.kind in kinds]
        texts = [text for text in texts if any(map(str.isalnum, text))]
        if texts:
            # A short label such as "Summary:" only introduces what follows.
            text = next((text for text in texts if not _is_label(text)), texts[0])
            opening = ""
            for sentence in _sentences(text):
                opening += sentence
                if len(opening.encode(errors="replace")) >= _SHORTEST:
                    break
            return _shortened(opening.strip())
    return _shortened(reply.strip().partition("\n")[0])


def closing_question(reply: str) -> str | None:
    """A list of choices may follow it."""
    lines = _lines(reply.strip().splitlines(), last=_LINES_READ)
    choices = 0
    while choices < len(lines) and lines[-1 - choices].kind == "item":
        choices += 1
    candidates = lines[-1:]
    if 1 < choices < len(lines) and lines[-1 - choices].kind == "prose":
        candidates.insert(0, lines[-1 - choices])
    for line in candidates:
        if line.kind != "other" and (question := _question_ending(line.text)):
            return question if len(question) <= LONGEST else "…" + question[1 - LONGEST :]
    return None


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST else text[: LONGEST - 1] + "…"


def _question_ending(text: str) -> str | None:
    text = _without_decoration(text[-4 * LONGEST :])
    for ending in (text, _without_decoration(_ASIDE.sub("", text))):
        if ending and not ending.endswith("`"):
            last = _sentences(_plain(ending))[-1].strip()
            marked = last.rstrip("!！").endswith(tuple(_QUESTION_MARKS))
            if any(map(str.isalnum, last)) and (marked or _UNMARKED_QUESTION.search(last)):
                return last
    return None


def _without_decoration(text: str) -> str:
    """Less the emphasis, emoji and direction marks at its end."""
    while text and (
        text[-1] in "*_ \ufe0f" or unicodedata.category(text[-1]) in ("So", "Cf", "Zs")
    ):
        text = text[:-1]
    return text


def _lines(raw: list[str], last: int | None = None) -> list[_Line]:
    lines: list[_Line] = []
    fence, follows_text = "", False
    for line in raw:
        text = line.strip()
        if (mark := _FENCE.match(line)) and mark[1].startswith(fence):
            fence = "" if fence else mark[1]
        elif not text:
            pass
        elif fence or text.startswith("|"):
            lines.append(_Line("other", text))
        elif _UNDERLINE.fullmatch(text):
            if follows_text and lines and lines[-1].kind == "prose":
                lines[-1] = _Line("heading", lines[-1].text)
        elif follows_text and lines and _continues(lines[-1], text):
            lines[-1] = _Line(lines[-1].kind, f"{lines[-1].text} {text}")
        else:
            lines.append(_classified(text.lstrip("> ")))
        follows_text = bool(text)
    return lines[-last:] if last else lines


def _continues(above: _Line, text: str) -> bool:
    """Whether a sentence was wrapped onto this line."""
    unfinished = above.text[-1:].isalnum() or above.text.endswith(",")
    is_prose = above.kind in ("prose", "item") and len(above.text) < 4 * LONGEST
    return is_prose and unfinished and text[0].islower() and not _ITEM.match(text)


def _classified(text: str) -> _Line:
    if len(text) < LONGEST and (heading := _HEADING.fullmatch(text)):
        title = heading[1] or heading[2] or ""
        is_sentence = heading[2] and title.endswith((".", "!", "。", *_QUESTION_MARKS))
        return _Line("prose" if is_sentence else "heading", title)
    if item := _ITEM.match(text):
        return _Line("item", text[item.end() :])
    return _Line("prose", text)


def _plain(text: str) -> str:
    text = _LINK.sub(r"\1", text[: 4 * LONGEST])
    return " ".join(_CODE_OR_EMPHASIS.sub(lambda m: m["code"] or m["word"] or "", text).split())


def _is_label(text: str) -> bool:
    return text.endswith((":", "：")) and len(text.encode(errors="replace")) < 2 * _SHORTEST


def _sentences(text: str) -> list[str]:
    """Each with the space after it."""
    sentences, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        if end.end() < len(text) and not _ABBREVIATION.search(text, start, end.end()):
            sentences.append(text[start : end.end()])
            start = end.end()
    return [*sentences, text[start:]]
