"""Claude Code's tools."""

from sidelight.sources.tool_forms import NewFile, Replacement, Verbatim
from sidelight.sources.tools import Tool, Tools

_SHELL = Tool("run", (Verbatim("command"),), off=("run_in_background", "dangerouslyDisableSandbox"))
_EDIT = Tool("edit", (Replacement("file_path", "old_string", "new_string"),), off=("replace_all",))

_TOOLS = Tools(
    {
        **dict.fromkeys(("Read", "NotebookRead"), Tool("read")),
        **dict.fromkeys(("Grep", "Glob", "LS", "ToolSearch"), Tool("search")),
        **dict.fromkeys(("Edit", "MultiEdit"), _EDIT),
        "Write": Tool("edit", (NewFile("file_path", "content"),)),
        "NotebookEdit": Tool("edit", (NewFile("notebook_path", "new_source"),)),
        **dict.fromkeys(("Bash", "PowerShell"), _SHELL),
        **dict.fromkeys(("WebFetch", "WebSearch"), Tool("web")),
        **dict.fromkeys(("Agent", "Task", "Workflow"), Tool("spawn")),
        "AskUserQuestion": Tool("ask"),
        "ExitPlanMode": Tool("plan", (Verbatim("plan"),), hidden=("planFilePath",)),
    },
    path_fields=("file_path", "notebook_path", "path"),
)
describe, describe_request = _TOOLS.describe, _TOOLS.describe_request
