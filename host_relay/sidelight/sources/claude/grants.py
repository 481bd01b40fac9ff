"""What an allow can grant in Claude Code. Each update is rebuilt from what its text shows."""

from typing import Any, Literal

import msgspec

from sidelight.acts import Grant

Updates = list[dict[str, Any]]  # for `updatedPermissions`

_LONGEST_TEXT = 2000
_ACCEPT_EDITS = "Accept all edits"


class _Rule(msgspec.Struct, rename="camel", omit_defaults=True):
    tool_name: str
    rule_content: str | None = None


class _Suggestion(msgspec.Struct):
    type: str
    rules: list[_Rule] = []
    behavior: str = ""
    directories: list[str] = []
    mode: str = ""
    destination: str = ""


def plan_modes() -> dict[Grant, Updates]:
    modes = {"Ask before each edit": "default", _ACCEPT_EDITS: "acceptEdits"}
    return {Grant("mode", text): [_mode(mode)] for text, mode in modes.items()}


def suggested(suggestions: object) -> dict[Grant, Updates]:
    """From the hook's `permission_suggestions`, narrowest first. The unknown is left out."""
    try:
        found = msgspec.convert(suggestions or [], list[_Suggestion])
    except msgspec.ValidationError:
        return {}
    allows = [item for item in found if item.type == "addRules" and item.behavior == "allow"]
    rules = [rule for item in allows for rule in item.rules]
    folders = [path for item in found if item.type == "addDirectories" for path in item.directories]
    rule_lines = [
        f"{r.tool_name}({r.rule_content})" if r.rule_content else r.tool_name for r in rules
    ]
    folder_lines = [f"Work in {folder}" for folder in folders]
    if any("\n" in line for line in (*rule_lines, *folder_lines)):  # it would read as two
        return {}

    def folder_updates(destination: str) -> Updates:
        update = {"type": "addDirectories", "directories": folders, "destination": destination}
        return [update] if folders else []

    def rule_grant(scope: Literal["session", "project"], destination: str) -> dict[Grant, Updates]:
        update = {"type": "addRules", "rules": msgspec.to_builtins(rules), "behavior": "allow"}
        updates = [{**update, "destination": destination}] if rules else []
        text = "\n".join(rule_lines + folder_lines)
        return {Grant("rule", text, scope): updates + folder_updates(destination)}

    accepts_edits = any(item.type == "setMode" and item.mode == "acceptEdits" for item in found)
    grants: dict[Grant, Updates] = {}
    if rules or (folders and not accepts_edits):
        grants |= rule_grant("session", "session")
    if accepts_edits:
        grant = Grant("mode", "\n".join([_ACCEPT_EDITS, *folder_lines]))
        grants[grant] = [_mode("acceptEdits"), *folder_updates("session")]
    if rules and all(item.destination == "localSettings" for item in allows):
        grants |= rule_grant("project", "localSettings")
    return {grant: updates for grant, updates in grants.items() if len(grant.text) <= _LONGEST_TEXT}


def _mode(mode: str) -> dict[str, Any]:
    return {"type": "setMode", "mode": mode, "destination": "session"}
