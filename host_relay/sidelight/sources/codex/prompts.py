"""What the user typed, without what Codex's editors and apps put round it."""

import re

import msgspec

from sidelight.fleet.model import Text
from sidelight.sources.records import Unreadable, decode
from sidelight.sources.tools import text_of

# Open tabs, mentioned files, selections and review comments all come before this heading.
_REQUEST = re.compile(r"^#{1,2} My request(?: for \w+)?:[ \t]*\r?$", re.MULTILINE)
_ELEMENT = re.compile(r"\s*<([a-z]+(?:[_-][a-z]+)+|heartbeat|skill|image)(?:\s[^<>]*)?>")
_ADDED = re.compile(r"context|instructions|selection|opened|annotations|^skill$|^image$")
_MENTION = re.compile(r"\[([$@][\w.:-]{1,80})\]\([^()\n]{1,500}\)")


class _Reply(msgspec.Struct):
    answer: str = ""


_REPLIES = msgspec.json.Decoder(list[_Reply] | _Reply)


def typed_text(content: object) -> Text:
    """From a string or a list of blocks. A prompt with no words of its own is kept whole."""
    blocks = content if isinstance(content, list) else [{"text": content}]
    texts = [block.get("text") for block in blocks if isinstance(block, dict)]
    typed = unwrapped("\n".join(text for text in texts if isinstance(text, str)))
    return text_of(typed or content)


def unwrapped(text: str) -> str:
    if text.lstrip().startswith(("#", "<")) and (headings := list(_REQUEST.finditer(text))):
        text = text[headings[-1].end() :].strip()
    start = 0
    while (tag := _ELEMENT.match(text, start)) and (end := text.find(f"</{tag[1]}>", start)) > 0:
        inner = text[tag.end() : end]
        if tag[1] == "send_user_message_question_reply":
            return _answers(inner)
        if tag[1] == "heartbeat":  # a scheduled run
            return (inner.partition("<instructions>")[2].partition("</")[0] or inner).strip()
        if not _ADDED.search(tag[1]):
            break
        start = end + len(tag[1]) + 3
    return _MENTION.sub(r"\1", text[start:].lstrip() if start else text)


def _answers(reply: str) -> str:
    try:
        given = decode(_REPLIES, reply)
    except Unreadable:
        return reply.strip()
    return "; ".join(row.answer for row in (given if isinstance(given, list) else [given]))
