"""Our hooks in Codex's hooks.json."""

import sys
import tomllib
from pathlib import Path

from sidelight.sources import hook_commands, hook_table
from sidelight.sources.hook_commands import Wiring
from sidelight.sources.lines import read_whole
from sidelight.sources.records import Unreadable

NEXT_STEP = (
    "Codex runs new hooks only once you trust them: start `codex` and accept "
    '"Hooks need review", or use /hooks.'
)

_EVENTS = (
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PermissionRequest",
    "Stop",
    "Interrupt",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
)


def files(dirs: list[Path], project: Path | None) -> list[Path]:
    return [each / "hooks.json" for each in ([project / ".codex"] if project else dirs)]


is_installed = hook_table.has_ours


def installed(text: str, path: Path, dirs: list[Path], wiring: Wiring) -> str:
    document = hook_table.parse(text)
    # Codex runs hooks in the user's own shell.
    if sys.platform == "win32":
        commands = hook_commands.for_powershell(wiring)
    else:
        commands = hook_commands.for_login_shell(wiring)
    report = {"type": "command", "command": commands.report, "timeout": 3}
    # Longer than approval_wait_seconds can be: a changed hook must be trusted again.
    ask = {"type": "command", "command": commands.ask, "timeout": 660}
    hook_table.set_handlers(document, hook_table.handlers_for(_EVENTS, report, ask))
    return hook_table.render(document, text)


def uninstalled(text: str) -> str:
    document = hook_table.parse(text)
    hook_table.set_handlers(document, {})
    return hook_table.render(document, text)


def obstacle(text: str, path: Path) -> str | None:
    """Why installed hooks will not run, and the fix. Only an event proves that they do."""
    try:
        config = tomllib.loads(read_whole(path.with_name("config.toml")).decode("utf-8-sig"))
        reviewed = [name.rsplit(":", 3)[1:] for name in config["hooks"]["state"]]
    except (OSError, ValueError, LookupError, TypeError, Unreadable):
        return NEXT_STEP
    places = {":".join(place).replace("_", "").lower() for place in reviewed}
    ours = hook_table.our_handlers(hook_table.parse(text))
    trusted = all(f"{event.lower()}:{group}:{index}" in places for event, group, index, _ in ours)
    return None if trusted else NEXT_STEP
