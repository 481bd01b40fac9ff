"""Our hooks in Codex's hooks.json."""

import tomllib
from pathlib import Path

from sidelight.sources import hook_commands, hook_table
from sidelight.sources.hook_commands import Kind, Wiring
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
    return [folder / "hooks.json" for folder in ([project / ".codex"] if project else dirs)]


is_installed = hook_table.has_ours


def installed(text: str, path: Path, dirs: list[Path], wiring: Wiring) -> str:
    document = hook_table.parse(text)
    report = _handler("report", wiring, timeout=3)
    # Longer than approval_wait_seconds can be: a changed hook must be trusted again.
    ask = _handler("ask", wiring, timeout=660)
    handlers = {event: [report] for event in _EVENTS} | {"PermissionRequest": [ask]}
    hook_table.set_handlers(document, handlers)
    return hook_table.render(document, text)


def uninstalled(text: str) -> str:
    document = hook_table.parse(text)
    hook_table.set_handlers(document, {})
    return hook_table.render(document, text)


def why_renew(text: str, path: Path) -> str | None:
    """On Windows, version 0.1 wrote PowerShell where bash or cmd may be given it."""
    if all(command.startswith("sh -c ") for command in hook_table.commands(text)):
        return None
    return "Unsafe: they make a Codex in WSL deny every request, and cmd leave files"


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


def _handler(kind: Kind, wiring: Wiring, timeout: int) -> hook_table.Json:
    """Codex runs hooks in the user's own shell, and on Windows falls back to cmd."""
    return {
        "type": "command",
        "command": hook_commands.for_login_shell(kind, wiring),
        "commandWindows": hook_commands.for_any_shell(kind, wiring),
        "timeout": timeout,
    }
