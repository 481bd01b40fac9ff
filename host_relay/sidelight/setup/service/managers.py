"""Having each operating system start a command at login, without administrator rights."""

import os
import plistlib
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.paths import in_utf8
from sidelight.setup.service import mac_app
from sidelight.setup.service.tools import run_tool, start_detached


class Manager(Protocol):
    def is_installed(self) -> bool: ...

    def install(self, command: list[str]) -> None:
        """Also starts it now."""

    def uninstall(self) -> None: ...


def this_manager() -> Manager:
    managers: dict[str, Manager] = {"darwin": Launchd(), "win32": RunKey()}
    return managers.get(sys.platform, Systemd())


class Systemd:
    _UNIT = "sidelight.service"

    @property
    def path(self) -> Path:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return config / "systemd" / "user" / self._UNIT

    def is_installed(self) -> bool:
        return self.path.exists()

    def install(self, command: list[str]) -> None:
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"})
        # A unit must be UTF-8, so the other bytes of a name are escaped.
        escapes |= {0xDC00 + byte: f"\\x{byte:02x}" for byte in range(0x80, 0x100)}
        line = " ".join(f'"{in_utf8(word).translate(escapes)}"' for word in command)
        # The colon keeps systemd from expanding a $ in a path.
        unit = (
            "[Unit]\nDescription=Sidelight relay\n\n"
            f"[Service]\nExecStart=:{line}\nRestart=on-failure\nRestartSec=5\n\n"
            "[Install]\nWantedBy=default.target\n"
        )
        write_atomically(self.path, unit.encode(), 0o644)
        run_tool("systemctl", "--user", "daemon-reload")
        run_tool("systemctl", "--user", "enable", "--now", self._UNIT)

    def uninstall(self) -> None:
        with suppress(UserError):  # with no user session there is nothing to stop
            run_tool("systemctl", "--user", "disable", "--now", self._UNIT)
        (self.path.parent / "default.target.wants" / self._UNIT).unlink(missing_ok=True)
        self.path.unlink(missing_ok=True)
        with suppress(UserError):
            run_tool("systemctl", "--user", "daemon-reload")


class Launchd:
    _LABEL = "local.sidelight.relay"

    @property
    def path(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self._LABEL}.plist"

    def is_installed(self) -> bool:
        return self.path.exists()

    def install(self, command: list[str]) -> None:
        job = {
            "Label": self._LABEL,
            "AssociatedBundleIdentifiers": [mac_app.IDENTIFIER],  # its name among the login items
            "ProgramArguments": command,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ProcessType": "Interactive",  # agents wait on it, so it must not be throttled
        }
        write_atomically(self.path, plistlib.dumps(job), 0o644)
        load = ("launchctl", "bootstrap", self._domain(), str(self.path))
        for _ in range(3):  # it refuses while an earlier job is still being unloaded
            with suppress(UserError):
                return run_tool(*load)
            time.sleep(0.5)
        return run_tool(*load)

    def uninstall(self) -> None:
        with suppress(UserError):  # not loaded
            run_tool("launchctl", "bootout", f"{self._domain()}/{self._LABEL}")
        self.path.unlink(missing_ok=True)

    def _domain(self) -> str:
        return f"gui/{Path.home().stat().st_uid}"


class RunKey:
    _VALUE = (r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run", "/v", "Sidelight")
    _LONGEST_LINE = 260

    def is_installed(self) -> bool:
        with suppress(UserError):
            run_tool("reg", "query", *self._VALUE)
            return True
        return False

    def install(self, command: list[str]) -> None:
        windowless = Path(command[0]).with_name("pythonw.exe")
        command = [str(windowless), *command[1:]] if windowless.exists() else command
        line = subprocess.list2cmdline(command)
        if len(line) > self._LONGEST_LINE:
            raise UserError(f"Windows ignores a login command of over 260 characters: {line}")
        run_tool("reg", "add", *self._VALUE, "/t", "REG_SZ", "/d", line, "/f")
        start_detached(command)

    def uninstall(self) -> None:
        if self.is_installed():
            run_tool("reg", "delete", *self._VALUE, "/f")
