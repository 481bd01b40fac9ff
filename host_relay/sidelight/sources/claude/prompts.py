"""What the user typed, out of all that the client and editors send in the user's name."""

import re
from typing import Literal, NamedTuple

# What our hooks tell the client, by which a prompt or a stop is known again in its records.
SENT = "The user sent this from Sidelight:\n"
STOPPED = "The user stopped this from Sidelight."

_SENT_BY_A_HOOK = re.compile(
    r"<task-notification>\s*<summary>[^<]*</summary>\s*</task-notification>\s*"
    rf"<system-reminder>\s*[^\n]{{0,200}}{re.escape(SENT)}(.*?)</system-reminder>",
    re.DOTALL,
)
# Context that is added to a prompt, by the client, an editor, a hook or an app that drives it.
_ADDED = re.compile(
    r"<(system[-_]reminder|system[-_]instructions?|ide_\w+|[a-z-]+-hook|local-command-caveat"
    r"|browser_instruction|(?:terminal|browser)(?= \w+=\"))(?:\s[^<>]{0,500})?>"
)
# What wraps words that someone did write.
_WRAPPER = re.compile(
    r"</?(?:pasted[_-]content|channel|scheduled-task|teammate-message|cross-session-message"
    r"|agent-message|user_query)(?:\s[^<>]{0,1000})?>"
)
_LEAD_IN = re.compile(
    r"(?:\[(?:Image #\d+|Image: [^\]\n]*|Pasted text #\d+[^\]\n]*)\]\s*)+"
    r"|Implement the following plan:\s*#*\s*"
    r"|Another Claude session sent a message[^:\n]{0,40}:\s*"
)
_NOTIFICATIONS = ("<task-notification", "<bash-notification", "<agent-notification")
_FROM_AGENTS = (
    "<teammate-message", "<cross-session-message", "<agent-message",
    "Another Claude session sent a message",
)  # fmt: skip
_NOT_SAID = (
    "<local-command-", "<bash-", "<user-memory-input", "<tick>", "Caveat: The messages",
    "This session is being continued from a previous conversation",
)  # fmt: skip
_COMMAND_NAME = re.compile(r"<command-name>([^<]*)</")
_COMMAND_ARGS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)


class Prompt(NamedTuple):
    kind: Literal["typed", "command", "notification", "from_agent", "none"]
    text: str


def read_prompt(raw: str) -> Prompt:
    """A command begins a turn only if the model answers it."""
    if sent := _SENT_BY_A_HOOK.match(raw):
        return Prompt("typed", sent[1].strip())
    text = _without_context(raw).strip()
    if text.startswith(_NOTIFICATIONS):
        return Prompt("notification", text)
    if text.startswith("<bash-input>"):
        return Prompt("command", "!" + text.removeprefix("<bash-input>").partition("</bash-")[0])
    if text.startswith("<command-"):
        name, args = _COMMAND_NAME.search(text), _COMMAND_ARGS.search(text)
        words = " ".join(found[1].strip() for found in (name, args) if found).strip()
        return Prompt("command" if name else "none", words)
    if text.startswith(_NOT_SAID) or (raw.strip() and not text):
        return Prompt("none", "")
    from_agent = text.startswith(_FROM_AGENTS)
    lead_in = _LEAD_IN.match(text)
    words = _WRAPPER.sub("", text[lead_in.end() :] if lead_in else text).strip()
    return Prompt("from_agent" if from_agent else "typed", words or text)


def _without_context(text: str) -> str:
    """A tag that is never closed is left: the user may be writing about it."""
    kept, position = [], 0
    unclosed: set[str] = set()
    while opening := _ADDED.search(text, position):
        tag = opening[1]
        end = -1 if tag in unclosed else text.find(f"</{tag}>", opening.end())
        if end < 0:
            unclosed.add(tag)
        kept.append(text[position : opening.end() if end < 0 else opening.start()])
        position = opening.end() if end < 0 else end + len(f"</{tag}>")
    return "".join([*kept, text[position:]])
