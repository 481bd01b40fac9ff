"""Our hooks and status-line wrapper in Claude Code's settings."""

from contextlib import suppress
from pathlib import Path

from sidelight.errors import UserError
from sidelight.sources import hook_commands, hook_table, shells
from sidelight.sources.claude import status_line
from sidelight.sources.claude.version import oldest_version
from sidelight.sources.hook_commands import Kind, Wiring
from sidelight.sources.lines import read_whole
from sidelight.sources.records import Unreadable

NEXT_STEP = "Running sessions pick the hooks up by themselves."

# By a version known to accept them. An unknown event can void the whole settings file.
_EVENTS = {
    (1, 0, 54): "PreToolUse PostToolUse Stop SubagentStop PreCompact UserPromptSubmit",
    (2, 0, 0): "SessionStart SessionEnd",
    (2, 0, 77): "PermissionRequest PostToolUseFailure SubagentStart",
    (2, 1, 220): "PostToolBatch StopFailure",
    (2, 1, 358): "Interrupt Elicitation ElicitationResult",
}
_ASSUMED_VERSION = (2, 0, 77)
# A client that ignored `asyncRewake` would wait for the hook.
_WAKES_SINCE = (2, 1, 358)
_KINDS: dict[str, Kind] = {
    "PreToolUse": "check",
    "PostToolUse": "check",
    "PermissionRequest": "ask",
}
_TIMEOUT_SECONDS = {"report": 5, "check": 5, "ask": 3600, "wake": 86400}


def files(dirs: list[Path], project: Path | None) -> list[Path]:
    if project:
        return [project / ".claude" / "settings.local.json"]
    return [folder / "settings.json" for folder in dirs]


is_installed = hook_table.has_ours


def installed(text: str, path: Path, dirs: list[Path], wiring: Wiring) -> str:
    document = hook_table.parse(text)
    version = oldest_version(dirs) or _ASSUMED_VERSION
    handlers = {
        event: [_handler(_KINDS.get(event, "report"), wiring)]
        for since, events in _EVENTS.items()
        if since <= version
        for event in events.split()
    }
    if version >= _WAKES_SINCE:
        handlers["Stop"].insert(0, {**_handler("wake", wiring), "asyncRewake": True})
    hook_table.set_handlers(document, handlers)
    status_line.wrap(document, wiring, _inherited_status_line(path, dirs))
    return hook_table.render(document, text)


def uninstalled(text: str) -> str:
    document = hook_table.parse(text)
    hook_table.set_handlers(document, {})
    status_line.unwrap(document)
    return hook_table.render(document, text)


def why_renew(text: str, path: Path) -> str | None:
    """Version 0.1 guessed the client's shell, and wrote for that one alone."""
    if all(map(shells.sh_part, hook_table.commands(text))):
        return None
    return "Unsafe: written for one shell, they print errors in another"


def obstacle(text: str, path: Path) -> str | None:
    """Why installed hooks will not run, and the fix."""
    if hook_table.parse(text).get("disableAllHooks"):
        return 'Remove "disableAllHooks" from its settings.'
    return None


def _handler(kind: Kind, wiring: Wiring) -> hook_table.Json:
    # Not the form with `args`: curl alone fails aloud while the relay is off, and with a shell as
    # the program, a client from before 2.1.139 would drop them and run the event as a script.
    command = hook_commands.for_any_shell(kind, wiring)
    return {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS[kind]}


def _inherited_status_line(path: Path, dirs: list[Path]) -> object:
    if path.name == "settings.local.json":
        for wider in (path.with_name("settings.json"), *files(dirs, None)):
            with suppress(OSError, ValueError, UserError, Unreadable):
                settings = hook_table.parse(read_whole(wider).decode("utf-8-sig"))
                if line := settings.get("statusLine"):
                    return line
    return None
