"""OpenCode."""

from __future__ import annotations

import os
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
class OpenCode(Client):
    name = "opencode"
    title = "OpenCode"
    variable = "XDG_DATA_HOME"
    usual_place = ".local/share"
    folder = "opencode"
    server_flag = "--service"
    headless = ("serve", "run", "api", "service")

    def may_have_files(self, directory: Path) -> bool:
        return "OPENCODE_DB" in os.environ or super().may_have_files(directory)

    def source(self, dirs: list[Path]) -> Source:
        from sidelight.sources.opencode.source import OpenCodeSource

        return OpenCodeSource(dirs)

    def history(self) -> History:
        from sidelight.sources.opencode import history

        return history

    def archive(self) -> Archive:
        from sidelight.sources.opencode import archive

        return archive

    def installer(self) -> Installer:
        from sidelight.sources.opencode import install

        return install

    def waiting(self, body: bytes, dirs: list[Path]) -> Waiting | None:
        from sidelight.sources.opencode.answers import waiting

        return waiting(body, dirs)

    def steerer(self, context: SteeringContext) -> Steerer:
        from sidelight.sources.opencode.source import OpenCodeSource
        from sidelight.sources.opencode.steering import PluginSteerer

        assert isinstance(context.source, OpenCodeSource)
        return PluginSteerer(context.source, context.answers_dir)

    def describe(self, tool: str, given: dict[str, Any], cwd: str | None) -> ToolUse:
        from sidelight.sources.opencode.tools import describe

        return describe(tool, given, cwd)
