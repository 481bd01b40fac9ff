"""Answering Claude Code's PermissionRequest hook."""

from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from sidelight.acts import Answer, Extras
from sidelight.sources.claude import registry
from sidelight.sources.claude.hooks import HOOK, Hook
from sidelight.sources.claude.tools import describe
from sidelight.sources.records import decode
from sidelight.sources.waiting import hook_output


class WaitingHook(NamedTuple):
    hook: Hook
    holds_up_agent: bool

    @property
    def extras(self) -> Extras:
        return Extras(reason=True, stop=True, texts=True)

    def decision(self, answer: Answer) -> bytes:
        if answer.verdict == "deny":
            return hook_output(answer, **({"interrupt": True} if answer.stop else {}))
        return hook_output(answer, **self._updated_input(answer))

    def _updated_input(self, answer: Answer) -> dict[str, Any]:
        """The client ignores a bare "allow" of a question or a plan."""
        given = self.hook.tool_input
        use = describe(self.hook.tool_name, given, None)
        if not use.questions:
            return {"updatedInput": given} if use.kind == "plan" else {}
        answers = {}
        for question, picks, text in zip_longest(use.questions, answer.choices, answer.texts):
            labels = [question.options[pick][0] for pick in picks]
            answers[question.text] = ", ".join(filter(None, [*labels, (text or "").strip()]))
        return {"updatedInput": {**given, "answers": answers}}


def waiting(body: bytes, dirs: list[Path]) -> WaitingHook | None:
    hook = decode(HOOK, body)
    if hook.hook_event_name != "PermissionRequest":
        return None
    # Only an interactive main thread shows its own dialog while the hook waits.
    has_terminal = any(
        entry and entry.session_id == hook.session_id and entry.entrypoint == "cli"
        for config_dir in dirs
        for _, entry in registry.entries(config_dir)
    )
    return WaitingHook(hook, holds_up_agent=bool(hook.agent_id) or not has_terminal)
