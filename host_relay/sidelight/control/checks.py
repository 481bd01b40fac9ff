"""Whether an act fits what was offered. Pure."""

import re

from sidelight.acts import LONGEST_TEXT, Answer, Offer
from sidelight.fleet.model import Question, Request

# A terminal would obey these, and a lone surrogate cannot be encoded.
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Refused(Exception):
    """An act was not taken. The message finishes the sentence "Not taken: ..."."""


def check_text(text: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise Refused(f"it is over {LONGEST_TEXT:,} characters")
    if _NOT_TEXT.search(text):
        raise Refused("it holds control characters")


def check_answer(answer: Answer, request: Request, offer: Offer) -> None:
    if answer.subject != offer.subject:
        raise Refused("the request changed")
    allows, denies, extras = answer.verdict == "allow", answer.verdict == "deny", offer.extras
    if allows and not offer.can_allow:
        raise Refused("it can be allowed only in the terminal")
    if (
        (answer.grant and not (allows and answer.grant in extras.grants))
        or (answer.texts and not (allows and extras.texts))
        or (answer.reason and not (denies and extras.reason))
        or (answer.stop and not (denies and extras.stop))
    ):
        raise Refused("that is not on offer")
    for text in (answer.reason, *answer.texts):
        check_text(text)
    texts = answer.texts or ("",) * len(answer.choices)
    if allows and not (
        len(request.questions) == len(answer.choices) == len(texts)
        and all(map(_answers, request.questions, answer.choices, texts))
    ):
        raise Refused("each question needs its answer")


def _answers(question: Question, picks: tuple[int, ...], text: str) -> bool:
    given = len(picks) + bool(text.strip())
    are_options = len(set(picks) & set(range(len(question.options)))) == len(picks)
    return are_options and (given == 1 or (given > 1 and question.multiple))
