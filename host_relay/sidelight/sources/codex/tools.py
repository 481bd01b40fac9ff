"""Codex's tools, under the names that its hooks give them."""

import re
import shlex
from typing import Any

from sidelight.sources.tool_forms import Fields, Patch, Verbatim
from sidelight.sources.tools import Tool, Tools

_TOOLS = Tools(
    {
        "view_image": Tool("read"),
        "tool_search": Tool("search"),
        "apply_patch": Tool("edit", (Patch("command"),)),
        "Bash": Tool("run", (Verbatim("command"),)),
        "web_search": Tool("web"),
        "spawn_agent": Tool("spawn"),
        "question": Tool("ask"),
        "plan": Tool("plan", (Verbatim("plan"),)),
    },
    path_fields=("path", "workdir"),
)
describe, describe_request = _TOOLS.describe, _TOOLS.describe_request

# A request finds its call by name, so rollouts must use the same ones.
_HOOK_NAMES = {
    "exec_command": "Bash",
    "shell": "Bash",
    "shell_command": "Bash",
    "request_user_input": "question",
    "request_user_input_async": "question",
}
_ENCRYPTED_MESSAGE = ("spawn_agent", "send_message", "followup_task")
_SHELL = re.compile(r"(?:.*[\\/])?(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd)(?:\.exe)?", re.I)
_SHELL_FLAGS = ("-c", "-lc", "-Command", "/c")


def as_hooks_say(tool: str, given: object) -> tuple[str, Fields]:
    """A call's name and input, whichever version of Codex wrote them and where."""
    tool = _HOOK_NAMES.get(tool, tool).removeprefix("collaboration")
    if not isinstance(given, dict):
        return tool, {"command" if tool == "apply_patch" else "input": given} if given else {}
    fields = dict(given)
    if tool == "Bash":
        if "cmd" in fields and "command" not in fields:
            fields["command"] = fields.pop("cmd")
        if isinstance(fields.get("command"), list):
            fields["command"] = command_line(fields["command"])
        # Not the agent's words but Codex's: what is asked is access to this host.
        if str(fields.get("description")).startswith("network-access "):
            fields["grants"] = fields["description"]
    elif tool == "question" and isinstance(questions := fields.get("questions"), list):
        fields["questions"] = [_question(question) for question in questions]
    elif tool in _ENCRYPTED_MESSAGE and (tool != "spawn_agent" or "task_name" in fields):
        fields.pop("message", None)
    return tool, fields


def _question(given: object) -> object:
    """One asked in passing has a title and bare options."""
    match given:
        case {"title": str(title), "options": list(labels)}:
            return {"question": title, "options": [{"label": label} for label in labels]}
        case {"title": str(title)}:
            return {"question": title}
    return given


def command_line(command: list[Any] | str) -> str:
    """Without the shell that Codex wraps it in."""
    if isinstance(command, str):
        return command
    words = [str(word) for word in command]
    is_wrapped = len(words) >= 3 and words[-2] in _SHELL_FLAGS and _SHELL.fullmatch(words[0])
    return words[-1] if is_wrapped else shlex.join(words)
