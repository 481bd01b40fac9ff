"""Claude Code's tools."""

from sidelight.sources.tools import Tools

describe = Tools(
    {
        "read": "Read NotebookRead",
        "search": "Grep Glob LS ToolSearch",
        "edit": "Edit MultiEdit Write NotebookEdit",
        "run": "Bash PowerShell",
        "web": "WebFetch WebSearch",
        "spawn": "Agent Task Workflow",
        "ask": "AskUserQuestion",
        "plan": "ExitPlanMode",
    }
).describe
