"""Answering Codex. Its hook allows and denies; all else, and questions, need its daemon."""

from collections.abc import Awaitable
from pathlib import Path

from sidelight.acts import Answer, Extras, Grant
from sidelight.fleet.model import Question
from sidelight.sources.codex import daemon
from sidelight.sources.codex.hooks import HOOK, Hook
from sidelight.sources.codex.tools import as_hooks_say, describe
from sidelight.sources.places import dir_holding
from sidelight.sources.processes import holders
from sidelight.sources.records import decode
from sidelight.sources.waiting import Detached, Waiting, denial, hook_output

_LONGEST_RULE = 2000
_ASKS = "request_user_input"
_NOTE = "user_note: "


class _Permission:
    holds_up_agent = True  # the terminal shows its own prompt only after the hook has returned

    def __init__(self, hook: Hook, daemons_home: Path | None) -> None:
        self._hook = hook
        self._home = daemons_home
        given = hook.tool_input if isinstance(hook.tool_input, dict) else {}
        command = given.get("command") if hook.tool_name == "Bash" and daemons_home else None
        can_grant = isinstance(command, str) and len(command) <= _LONGEST_RULE
        grants = (Grant("rule", str(command)),) if can_grant else ()
        self.extras = Extras(grants, reason=True, stop=daemons_home is not None)

    def decision(self, answer: Answer) -> bytes:
        return b"" if answer.grant else hook_output(answer)

    def follow_up(self, answer: Answer) -> Awaitable[None] | None:
        thread, turn = self._hook.session_id, self._hook.turn_id or ""
        if self._home and answer.grant:
            return daemon.allow_for_session(self._home, thread, turn, answer.grant.text)
        if self._home and answer.stop:
            return daemon.interrupt(self._home, thread, turn)
        return None


class _Questions(Detached):
    holds_up_agent = False
    extras = Extras(reason=True, stop=True, texts=True)

    def __init__(self, hook: Hook, daemons_home: Path) -> None:
        self._hook = hook
        self._home = daemons_home
        self._questions = _questions_in(hook.tool_input)

    def decision(self, answer: Answer) -> bytes:
        return b""

    def follow_up(self, answer: Answer) -> Awaitable[None]:
        hook = self._hook
        if answer.stop:
            return daemon.interrupt(self._home, hook.session_id, hook.turn_id or "")
        return daemon.answer_questions(
            self._home,
            hook.session_id,
            hook.tool_use_id,
            lambda asked: _questions_in(asked) == self._questions,
            self._answers(answer),
        )

    def _answers(self, answer: Answer) -> list[list[str]]:
        """As its terminal gives them: labels, then the user's own words as a note."""
        if answer.verdict != "allow":
            return [[f"{_NOTE}{denial(answer)}"] for _ in self._questions]
        texts = answer.texts or ("",) * len(self._questions)
        return [
            [question.options[pick][0] for pick in picks] + [f"{_NOTE}{text}"] * bool(text.strip())
            for question, picks, text in zip(self._questions, answer.choices, texts, strict=True)
        ]


def _questions_in(given: object) -> tuple[Question, ...]:
    return describe(*as_hooks_say(_ASKS, given), None).questions


def waiting(body: bytes, dirs: list[Path]) -> Waiting | None:
    hook = decode(HOOK, body)
    if (hook.hook_event_name, hook.tool_name) == ("PreToolUse", _ASKS):
        home = _daemons_home(hook, dirs)
        return _Questions(hook, home) if home else None
    if hook.hook_event_name != "PermissionRequest":
        return None
    return _Permission(hook, _daemons_home(hook, dirs))


def _daemons_home(hook: Hook, dirs: list[Path]) -> Path | None:
    """For a main thread that runs in the daemon."""
    if hook.agent_id or not (hook.turn_id and hook.transcript_path):
        return None
    holder = holders("codex").get(Path(hook.transcript_path).resolve())
    on_daemon = holder and daemon.is_daemon(holder.pid)
    return (dir_holding(hook.transcript_path, dirs) or dirs[0]) if on_daemon else None
