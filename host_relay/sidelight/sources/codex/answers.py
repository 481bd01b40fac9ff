"""Answering Codex's PermissionRequest hook. It cannot always allow or stop, but the daemon can."""

from collections.abc import Awaitable
from pathlib import Path

from sidelight.acts import Answer, Extras, Grant
from sidelight.sources.codex import daemon
from sidelight.sources.codex.hooks import HOOK, Hook
from sidelight.sources.places import dir_holding
from sidelight.sources.processes import holders
from sidelight.sources.records import decode
from sidelight.sources.waiting import Waiting, hook_output

_LONGEST_RULE = 2000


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


def waiting(body: bytes, dirs: list[Path]) -> Waiting | None:
    hook = decode(HOOK, body)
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
