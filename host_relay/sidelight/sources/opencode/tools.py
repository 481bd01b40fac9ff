"""OpenCode's tools."""

from sidelight.sources.tools import Tools

describe = Tools(
    {
        "read": "read",
        "search": "grep glob list codesearch",
        "edit": "edit multiedit write apply_patch patch",
        "run": "bash shell",
        "web": "webfetch websearch",
        "spawn": "task subagent",
        "ask": "question",
    }
).describe
