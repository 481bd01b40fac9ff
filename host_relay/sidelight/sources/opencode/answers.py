"""Answering a permission request or a question through our plugin."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from sidelight.acts import Answer, Extras, Grant
from sidelight.sources.opencode.hooks import Body, Hook
from sidelight.sources.opencode.requests import Form, Permission
from sidelight.sources.tool_forms import plain_value, questions_body
from sidelight.sources.waiting import Waiting, denial


@dataclass
class _Permission:
    request: Permission
    sender: Body
    thread: str
    holds_up_agent: bool = False  # the terminal shows its prompt all the while

    @property
    def extras(self) -> Extras:
        if not self.sender.plugin:
            return Extras()
        action, patterns = plain_value(self.request.action), self.request.always
        rule = "\n".join(f"{action}: {plain_value(pattern)}" for pattern in patterns)
        # Neither version can keep a rule for one session only.
        grant = Grant("rule", rule, "project" if self.sender.is_version_2 else "process")
        return Extras((grant,) if rule else (), reason=True, stop=True)

    def decision(self, answer: Answer) -> bytes:
        if answer.verdict == "allow":
            return _decision(self.request, "always" if answer.grant else "once")
        # A bare rejection ends the turn of the agent that asked. Version 1 then records it better
        # than a stop, but version 2 would resume that turn at its next start.
        stop = _to_stop(answer)
        is_bare = stop == self.thread and not (answer.reason or self.sender.is_version_2)
        if is_bare or not self.sender.plugin:
            return _decision(self.request, "reject")
        return _decision(self.request, "reject", message=denial(answer), stop=stop)


@dataclass
class _Questions:
    form: Form
    sender: Body
    holds_up_agent: bool = False

    @property
    def extras(self) -> Extras:
        return Extras(reason=self.sender.is_version_2, stop=True, texts=True)

    def decision(self, answer: Answer) -> bytes:
        body = questions_body({"questions": self.form.questions})
        if answer.verdict != "allow" or body is None:
            return _decision(self.form, "reject", message=denial(answer), stop=_to_stop(answer))
        texts = answer.texts or ("",) * len(body.questions)
        picked = [
            [question.options[pick][0] for pick in picks] + ([text] if text else [])
            for question, picks, text in zip(body.questions, answer.choices, texts, strict=True)
        ]
        if not self.sender.is_version_2:
            return _decision(self.form, "once", answers=picked)
        by_key = {
            key: labels if question.multiple else labels[-1]
            for key, question, labels in zip(self.form.keys, body.questions, picked, strict=True)
        }
        return _decision(self.form, "once", answers=by_key)


def waiting(body: bytes, dirs: list[Path]) -> Waiting | None:
    hook = Hook(body, 0)
    request, sender = hook.request, hook.body
    if isinstance(request, Permission):
        return _Permission(request, sender, hook.thread or "")
    if request is None or not sender.plugin:
        return None
    # Version 2's plugin answers through the shared service, which a standalone OpenCode lacks.
    is_reachable = not sender.is_version_2 or (sender.shared and bool(request.keys))
    return _Questions(request, sender) if is_reachable else None


def _to_stop(answer: Answer) -> str | None:
    """The whole session, also when a subagent asked."""
    return answer.session.partition(":")[2] if answer.stop else None


def _decision(request: Permission | Form, response: str, **more: Any) -> bytes:
    return msgspec.json.encode({"id": request.id, "response": response, **more})
