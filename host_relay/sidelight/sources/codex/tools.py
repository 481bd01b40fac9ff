"""Codex's tools."""

from sidelight.sources.tools import Tools

describe = Tools(
    {
        "read": "view_image",
        "search": "tool_search",
        "edit": "apply_patch",
        "run": "Bash",
        "web": "web_search",
        "spawn": "spawn_agent",
        "ask": "question",
    }
).describe
