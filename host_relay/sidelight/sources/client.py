"""What Sidelight needs from a client. Each client's package defines one subclass."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

if TYPE_CHECKING:
    from sidelight.fleet.events import ToolUse
    from sidelight.sources.archive import Archive
    from sidelight.sources.base import Source
    from sidelight.sources.history import History
    from sidelight.sources.hook_commands import Wiring
    from sidelight.sources.steering import Steerer, SteeringContext
    from sidelight.sources.waiting import Waiting


class Installer(Protocol):
    """Edits a client's hook settings as text, which is empty for a missing file."""

    NEXT_STEP: str

    def files(self, dirs: list[Path], project: Path | None) -> list[Path]: ...
    def is_installed(self, text: str) -> bool: ...
    def installed(self, text: str, path: Path, dirs: list[Path], wiring: Wiring) -> str: ...
    def uninstalled(self, text: str) -> str: ...
    def why_renew(self, text: str, path: Path) -> str | None: ...
    def obstacle(self, text: str, path: Path) -> str | None: ...


class Client(ABC):
    """Each method imports its own module, so that a command loads only what it uses."""

    name: ClassVar[str]  # in settings, JSON and routes; also its command
    title: ClassVar[str]
    variable: ClassVar[str]  # the environment variable that moves its directory
    usual_place: ClassVar[str]  # that variable's default, below the home directory
    folder: ClassVar[str] = ""  # below that
    records_limits: ClassVar[bool] = False  # in its files, and not only through hooks
    server_flag: ClassVar[str | None] = None  # marks a process that serves all its terminals
    headless: ClassVar[tuple[str, ...]] = ()  # its subcommands that show no session

    def default_dir(self) -> Path:
        return Path(os.environ.get(self.variable) or Path.home() / self.usual_place) / self.folder

    def former_dirs(self) -> list[Path]:
        """Where earlier versions left sessions, if there are any. Hooks are not put there."""
        return []

    def may_have_files(self, directory: Path) -> bool:
        """If not, its readers need not be loaded."""
        return os.path.exists(directory)  # noqa: PTH110 (it never raises)

    @abstractmethod
    def source(self, dirs: list[Path]) -> Source:
        """A new reader of its hooks and files."""

    @abstractmethod
    def history(self) -> History:
        """The reader of every response that it ever recorded."""

    @abstractmethod
    def archive(self) -> Archive:
        """The reader of its past sessions, for history."""

    @abstractmethod
    def installer(self) -> Installer:
        """The editor of its hook settings."""

    @abstractmethod
    def waiting(self, body: bytes, dirs: list[Path]) -> Waiting | None:
        """The hook that sent `body`, if it waits for a decision."""

    def steerer(self, context: SteeringContext) -> Steerer | None:
        """What stops and prompts its sessions, if anything can."""
        return None

    @abstractmethod
    def describe(self, tool: str, given: dict[str, Any], cwd: str | None) -> ToolUse:
        """A call of one of its tools, in words."""
