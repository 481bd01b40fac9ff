"""Codex."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, final

from sidelight.sources.client import Client, Installer

if TYPE_CHECKING:
    from pathlib import Path

    from sidelight.fleet.events import ToolUse
    from sidelight.sources.archive import Archive
    from sidelight.sources.base import Source
    from sidelight.sources.history import History
    from sidelight.sources.steering import Steerer, SteeringContext
    from sidelight.sources.waiting import Waiting


@final
class Codex(Client):
    name = "codex"
    title = "Codex"
    variable = "CODEX_HOME"
    usual_place = ".codex"
    records_limits = True
    server_flag = "--managed-daemon"
    headless = ("app-server", "exec", "e", "mcp-server", "exec-server", "queue", "sandbox")

    def source(self, dirs: list[Path]) -> Source:
        from sidelight.sources.codex.source import CodexSource

        return CodexSource(dirs)

    def history(self) -> History:
        from sidelight.sources.codex import history

        return history

    def archive(self) -> Archive:
        from sidelight.sources.codex import archive

        return archive

    def installer(self) -> Installer:
        from sidelight.sources.codex import install

        return install

    def waiting(self, body: bytes, dirs: list[Path]) -> Waiting | None:
        from sidelight.sources.codex.answers import waiting

        return waiting(body, dirs)

    def steerer(self, context: SteeringContext) -> Steerer:
        from sidelight.sources.codex.steering import CodexSteerer

        return CodexSteerer(context)

    def describe(self, tool: str, given: dict[str, Any], cwd: str | None) -> ToolUse:
        from sidelight.sources.codex.tools import describe

        return describe(tool, given, cwd)
