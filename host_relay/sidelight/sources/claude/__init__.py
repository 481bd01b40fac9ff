"""Claude Code."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, final

from sidelight.sources.client import Client, Installer

if TYPE_CHECKING:
    from sidelight.fleet.events import ToolUse
    from sidelight.sources.archive import Archive
    from sidelight.sources.base import Source
    from sidelight.sources.history import History
    from sidelight.sources.steering import Steerer, SteeringContext
    from sidelight.sources.waiting import Waiting


@final
class Claude(Client):
    name = "claude"
    title = "Claude Code"
    variable = "CLAUDE_CONFIG_DIR"
    usual_place = ".claude"

    def former_dirs(self) -> list[Path]:
        # Versions around 1.0.30 followed XDG. Someone who names a directory means only that one.
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "claude"
        is_used = not os.environ.get(self.variable) and os.path.isdir(folder / "projects")  # noqa: PTH112
        return [folder] if is_used else []

    def source(self, dirs: list[Path]) -> Source:
        from sidelight.sources.claude.source import ClaudeSource

        return ClaudeSource(dirs)

    def history(self) -> History:
        from sidelight.sources.claude import history

        return history

    def archive(self) -> Archive:
        from sidelight.sources.claude import archive

        return archive

    def installer(self) -> Installer:
        from sidelight.sources.claude import install

        return install

    def waiting(self, body: bytes, dirs: list[Path]) -> Waiting | None:
        from sidelight.sources.claude.answers import waiting

        return waiting(body, dirs)

    def steerer(self, context: SteeringContext) -> Steerer:
        from sidelight.sources.claude.steering import ClaudeSteerer

        return ClaudeSteerer(context)

    def describe(self, tool: str, given: dict[str, Any], cwd: str | None) -> ToolUse:
        from sidelight.sources.claude.tools import describe

        return describe(tool, given, cwd)
