"""Our hooks and status-line wrapper in Claude Code's settings."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from sidelight.errors import UserError
from sidelight.sources import hook_commands, hook_table
from sidelight.sources.claude import status_line
from sidelight.sources.claude.version import oldest_version
from sidelight.sources.hook_commands import Wiring
from sidelight.sources.lines import read_whole
from sidelight.sources.records import Unreadable

NEXT_STEP = "Running sessions pick the hooks up by themselves."

# By a version known to accept them. An unknown event can void the whole settings file.
_EVENTS = {
    (1, 0, 54): "PreToolUse PostToolUse Stop SubagentStop PreCompact UserPromptSubmit",
    (2, 0, 0): "SessionStart SessionEnd",
    (2, 0, 77): "PermissionRequest PostToolUseFailure SubagentStart",
    (2, 1, 220): "PostToolBatch StopFailure",
    (2, 1, 358): "Interrupt",
}
_ASSUMED_VERSION = (2, 0, 77)


def files(dirs: list[Path], project: Path | None) -> list[Path]:
    if project:
        return [project / ".claude" / "settings.local.json"]
    return [each / "settings.json" for each in dirs]


is_installed = hook_table.has_ours


def installed(text: str, path: Path, dirs: list[Path], wiring: Wiring) -> str:
    document = hook_table.parse(text)
    has_sh = sys.platform != "win32" or _has_git_bash()
    commands = hook_commands.for_sh(wiring) if has_sh else hook_commands.for_powershell(wiring)
    base = {"type": "command"} if has_sh else {"type": "command", "shell": "powershell"}
    report = {**base, "command": commands.report, "timeout": 5}
    ask = {**base, "command": commands.ask, "timeout": 3600}
    version = oldest_version(dirs) or _ASSUMED_VERSION
    events = [
        name for since, names in _EVENTS.items() if since <= version for name in names.split()
    ]
    hook_table.set_handlers(document, hook_table.handlers_for(events, report, ask))
    if has_sh:
        status_line.wrap(document, commands.report, _inherited_status_line(path, dirs))
    return hook_table.render(document, text)


def uninstalled(text: str) -> str:
    document = hook_table.parse(text)
    hook_table.set_handlers(document, {})
    status_line.unwrap(document)
    return hook_table.render(document, text)


def obstacle(text: str, path: Path) -> str | None:
    """Why installed hooks will not run, and the fix."""
    if hook_table.parse(text).get("disableAllHooks"):
        return 'Remove "disableAllHooks" from its settings.'
    return None


def _inherited_status_line(path: Path, dirs: list[Path]) -> object:
    if path.name == "settings.local.json":
        for wider in (path.with_name("settings.json"), *files(dirs, None)):
            with suppress(OSError, ValueError, UserError, Unreadable):
                settings = hook_table.parse(read_whole(wider).decode("utf-8-sig"))
                if line := settings.get("statusLine"):
                    return line
    return None


def _has_git_bash() -> bool:
    return bool(os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or shutil.which("git"))
