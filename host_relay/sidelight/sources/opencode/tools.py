"""OpenCode's tools and permissions, under the names of versions 1 and 2."""

from sidelight.sources.tool_forms import NewFile, Patch, Replacement, UnifiedDiff, Verbatim
from sidelight.sources.tools import Tool, Tools

_EDITS = (
    UnifiedDiff("filepath", "diff"),  # as a permission request gives it
    Replacement("filePath", "oldString", "newString"),
    Replacement("path", "oldString", "newString"),
)

_TOOLS = Tools(
    {
        "read": Tool("read"),
        **dict.fromkeys(("grep", "glob", "list", "codesearch"), Tool("search")),
        **dict.fromkeys(("edit", "multiedit"), Tool("edit", _EDITS, off=("replaceAll",))),
        "write": Tool("edit", (NewFile("filePath", "content"), NewFile("path", "content"))),
        **dict.fromkeys(("apply_patch", "patch"), Tool("edit", (Patch("patchText"),))),
        **dict.fromkeys(("bash", "shell"), Tool("run", (Verbatim("command"),))),
        **dict.fromkeys(("webfetch", "websearch"), Tool("web")),
        **dict.fromkeys(("task", "subagent"), Tool("spawn")),
        "question": Tool("ask"),
    },
    path_fields=("filePath", "filepath", "path", "workdir"),
)
describe, describe_request = _TOOLS.describe, _TOOLS.describe_request
