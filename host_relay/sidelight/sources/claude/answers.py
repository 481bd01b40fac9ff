"""Answering Claude Code's PermissionRequest hook."""

from itertools import zip_longest
from pathlib import Path
from typing import Any

import msgspec

from sidelight.acts import Answer, Extras
from sidelight.sources.claude import grants, registry
from sidelight.sources.claude.hooks import HOOK, Hook
from sidelight.sources.claude.tools import describe
from sidelight.sources.records import decode
from sidelight.sources.waiting import hook_output


class _Suggestions(msgspec.Struct):
    permission_suggestions: Any = None


_SUGGESTIONS = msgspec.json.Decoder(_Suggestions)


class WaitingHook:
    def __init__(self, hook: Hook, suggestions: object, holds_up_agent: bool) -> None:
        self.holds_up_agent = holds_up_agent
        self._given = hook.tool_input
        self._use = use = describe(hook.tool_name, hook.tool_input, None)
        self._grants = grants.plan_modes() if use.kind == "plan" else {}
        if use.kind not in ("plan", "ask"):
            self._grants = grants.suggested(suggestions)
        # A subagent's interrupt would end only that subagent.
        can_stop = not hook.agent_id
        self.extras = Extras(tuple(self._grants), True, can_stop, texts=bool(use.questions))

    def decision(self, answer: Answer) -> bytes:
        more: dict[str, Any] = {"interrupt": True} if answer.stop else {}
        if answer.grant:
            more["updatedPermissions"] = self._grants[answer.grant]
        # The client ignores a bare "allow" of a question or a plan.
        if answer.verdict == "allow" and self._use.questions:
            more["updatedInput"] = {**self._given, "answers": self._answers(answer)}
        elif answer.verdict == "allow" and self._use.kind == "plan":
            more["updatedInput"] = self._given
        return hook_output(answer, **more)

    def _answers(self, answer: Answer) -> dict[str, str]:
        answers = {}
        for question, picks, text in zip_longest(self._use.questions, answer.choices, answer.texts):
            labels = [question.options[pick][0] for pick in picks]
            answers[question.text] = ", ".join(filter(None, [*labels, (text or "").strip()]))
        return answers


def waiting(body: bytes, dirs: list[Path]) -> WaitingHook | None:
    hook = decode(HOOK, body)
    if hook.hook_event_name != "PermissionRequest":
        return None
    # Only an interactive main thread shows its own dialog while the hook waits.
    holds_up_agent = bool(hook.agent_id) or not has_terminal(hook.session_id, dirs)
    return WaitingHook(hook, decode(_SUGGESTIONS, body).permission_suggestions, holds_up_agent)


def has_terminal(session_id: str, dirs: list[Path]) -> bool:
    return any(
        entry and entry.session_id == session_id and entry.entrypoint == "cli"
        for config_dir in dirs
        for _, entry in registry.entries(config_dir)
    )
