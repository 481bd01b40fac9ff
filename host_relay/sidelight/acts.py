"""What a user can do to an agent, and what is on offer. Plain data, which decodes from JSON.

A subject is a string that names exactly one thing to act on: a request with all its content, a
rule, or a session in its present turn. The gate hands subjects out in offers, a front end reports
which it has shown, and an act names the one that it is meant for.
"""

from typing import Literal

from msgspec import Struct

LONGEST_TEXT = 10_000  # characters in a prompt, a reason or a typed answer
ENROLMENT = "enrolment"  # the subject of the question "Answer from here?"

NO_PAGE = -1  # as a part's index: its subject is in front of the user, but not its text

StopKind = Literal["now", "next_tool"]


class Grant(Struct, frozen=True):
    """What an allow can grant beyond its one request: a standing rule, or a mode to go on in."""

    kind: Literal["rule", "mode"]
    text: str  # exactly what is granted, such as "Bash(make test)" or "Accept edits"
    scope: Literal["session", "process", "project"] = "session"  # process: until the client quits


class Extras(Struct, frozen=True):
    """What a client takes for one request, besides a plain allow or deny."""

    grants: tuple[Grant, ...] = ()  # the narrowest first
    reason: bool = False  # a deny can carry a reason, and the turn goes on
    stop: bool = False  # a deny can end the turn
    texts: bool = False  # a question can be answered in the user's own words


class Offer(Struct, frozen=True):
    """A request that a device may answer."""

    deadline: float | None = None  # set while waiting on us hides the client's own prompt
    subject: str = ""
    can_allow: bool = True  # false if its content is cut or hidden: it can only be denied
    extras: Extras = Extras()
    reasons: tuple[str, ...] = ()  # the user's saved ones, if a deny can carry one


class QueuedPrompt(Struct, frozen=True):
    id: str
    text: str  # empty while privacy is on


class Controls(Struct, frozen=True):
    """How a device may steer one session at this moment. None means that it would not work."""

    subject: str
    stop: StopKind | None = None
    prompt: Literal["now", "queued"] | None = None  # queued: at the turn's end
    stopping: bool = False  # a stop waits for the next tool
    queue: tuple[QueuedPrompt, ...] = ()
    prompts: tuple[str, ...] = ()  # the user's saved ones, if it can be prompted


class Part(Struct, frozen=True):
    """Page `index` of the `count` on which a front end shows a subject's whole content."""

    subject: str
    index: int = 0
    count: int = 1
    layout: str = ""  # differs whenever the pages would break or read otherwise


class Answer(Struct, frozen=True, tag="answer"):
    session: str
    request: str
    verdict: Literal["allow", "deny", "terminal"]
    choices: tuple[tuple[int, ...], ...] = ()  # the options picked, for each question
    subject: str = ""
    texts: tuple[str, ...] = ()  # none, or for each question the user's own words or ""
    grant: Grant | None = None  # with an allow
    reason: str = ""  # with a deny
    stop: bool = False  # with a deny


class Stop(Struct, frozen=True, tag="stop"):
    session: str
    subject: str


class Prompt(Struct, frozen=True, tag="prompt"):
    session: str
    subject: str
    text: str


Act = Answer | Stop | Prompt


class SessionAction(Struct, frozen=True, tag="action"):
    """Something that makes no agent do anything, and so needs no enrolment."""

    kind: Literal["go", "read", "dismiss", "undismiss", "mute", "unmute", "cancel_prompt"]
    session: str
    prompt: str = ""  # the id of the queued prompt to cancel


class Receipt(Struct, frozen=True):
    taken: bool
    text: str  # a few words for the user, with no prompt, command or path


def prompt_subject(prompt: Prompt) -> str:
    """A saved prompt's text must be shown in full, as a typed one was while it was typed."""
    return f"{prompt.subject} prompt {prompt.text}"


def grant_subject(request_subject: str, grant: Grant) -> str:
    """Its text must be shown in full, as the request's must."""
    return f"{request_subject} {grant.kind} {grant.scope} {grant.text}"
