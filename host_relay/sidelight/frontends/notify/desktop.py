"""The desktop's own notifications."""

import asyncio
import shlex
import sys
from collections.abc import Callable
from typing import Protocol

from sidelight.content.notices import Toast
from sidelight.errors import UserError
from sidelight.frontends.notify.command import run_command
from sidelight.programs import find_program, python_command

_TITLE = "Sidelight"
# The text is an argument, so it is never read as script.
_APPLESCRIPT = (
    "on run argv",
    f'display notification (item 2 of argv) with title "{_TITLE}"',
    "end run",
)


class Desktop(Protocol):
    async def show(self, toast: Toast) -> None:
        """In place of its session's earlier one. Raises UserError if it cannot."""

    async def withdraw(self, key: str) -> None: ...


def open_desktop(on_click: Callable[[str], object]) -> Desktop:
    """`on_click` hears a session's key, in any thread. Imports a library, so it is slow."""
    return MacDesktop() if sys.platform == "darwin" else NativeDesktop(on_click)


class NativeDesktop:
    """D-Bus on Linux, toasts on Windows."""

    def __init__(self, on_click: Callable[[str], object]) -> None:
        from desktop_notifier import DesktopNotifier

        self._notifier = DesktopNotifier(_TITLE, app_icon=None)
        self._on_click = on_click
        self._shown: dict[str | None, str] = {}  # the library's id, by session key
        self._one_at_a_time = asyncio.Lock()  # its first call connects

    async def show(self, toast: Toast) -> None:
        key = toast.key
        async with self._one_at_a_time:
            await self._clear(key)
            # As the title, since a body may be read as markup.
            id = await self._notifier.send(
                toast.text, "", on_clicked=(lambda: self._on_click(key)) if key else None
            )
            # The library only logs a failure.
            if id not in await self._notifier.get_current_notifications():
                raise UserError("no notification service answers")
            self._shown[key] = id

    async def withdraw(self, key: str) -> None:
        async with self._one_at_a_time:
            await self._clear(key)

    async def _clear(self, key: str | None) -> None:
        id = self._shown.pop(key, "")
        if id in await self._notifier.get_current_notifications():
            await self._notifier.clear(id)


class MacDesktop:
    """Only an app may use Notification Center, so this goes through one."""

    def __init__(self) -> None:
        self._notifier = find_program("terminal-notifier")

    async def show(self, toast: Toast) -> None:
        if not self._notifier:
            script = [word for line in _APPLESCRIPT for word in ("-e", line)]
            await run_command(["osascript", *script, "text", toast.text])
            return
        command = [self._notifier, "-title", _TITLE, "-group", toast.key or _TITLE]
        if toast.session:
            command += [
                "-execute",
                shlex.join(python_command("sidelight", "go", "--", toast.session)),
            ]
        # On its input, since it takes an argument that starts with - or [ for something else.
        await run_command(command, toast.text.encode())

    async def withdraw(self, key: str) -> None:
        if self._notifier:
            await run_command([self._notifier, "-remove", key])
