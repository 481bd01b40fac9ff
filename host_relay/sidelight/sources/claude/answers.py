"""Answering Claude Code's PermissionRequest hook."""

from pathlib import Path
from typing import Any, NamedTuple

from sidelight.sources.claude import registry
from sidelight.sources.claude.hooks import HOOK, Hook
from sidelight.sources.claude.tools import describe
from sidelight.sources.records import decode
from sidelight.sources.waiting import Choices, hook_output


class WaitingHook(NamedTuple):
    hook: Hook
    holds_up_agent: bool

    def decision(self, allow: bool, choices: Choices) -> bytes:
        return hook_output(self._allowance(choices) if allow else None)

    def _allowance(self, choices: Choices) -> dict[str, Any]:
        """The client ignores a bare "allow" of a question or a plan."""
        given = self.hook.tool_input
        use = describe(self.hook.tool_name, given, None)
        if use.questions:
            answers = {
                question.text: ", ".join(question.options[pick][0] for pick in picks)
                for question, picks in zip(use.questions, choices, strict=True)
            }
            return {"updatedInput": {**given, "answers": answers}}
        return {"updatedInput": given} if use.kind == "plan" else {}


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
