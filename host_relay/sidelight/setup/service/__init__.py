"""The relay as a login service.

The system's manager only starts `sidelight service run RECORD`. The record holds the environment,
which a login service lacks, and the service runs for as long as the record exists.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.paths import expand_home, state_dir
from sidelight.programs import python_command
from sidelight.setup.service import mac_app
from sidelight.setup.service.managers import Launchd, this_manager
from sidelight.sources.clients import CLIENTS

VERSION = 1

VARIABLES = (
    "SIDELIGHT_HOME",
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
    "OPENCODE_DB",
    "PATH",  # for the commands of remotes
    *(client.variable for client in CLIENTS.values()),
)
_PATIENCE_SECONDS = 30


class Record(msgspec.Struct):
    python: str
    environment: dict[str, str | None]
    version: int = VERSION


def record_path() -> Path:
    return state_dir() / "service.json"


def log_path() -> Path:
    return state_dir() / "relay.log"


def read_record(path: Path) -> Record | None:
    """None also for a newer Sidelight's, which `install` can write again."""
    try:  # not with msgspec's JSON, which refuses a path that is not UTF-8
        record = msgspec.convert(json.loads(path.read_bytes()), Record)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError):
        return None
    return record if record.version <= VERSION else None


def command_line() -> list[str]:
    return python_command("sidelight", "service", "run", str(record_path()))


def running_lock(timeout: float) -> FileLock:
    return FileLock(state_dir() / "service.lock", timeout)


def is_installed() -> bool:
    return this_manager().is_installed()


def is_running() -> bool:
    if not state_dir().exists():
        return False
    try:
        with running_lock(0):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def lacks_mac_app() -> bool:
    """If so, macOS may keep it from Bluetooth and the local network."""
    return isinstance(this_manager(), Launchd) and not mac_app.path().exists()


def install(warn: Callable[[str], None]) -> bool:
    """Replace any earlier service. True once it is seen to run."""
    if "archive-v0" in Path(sys.prefix).parts:
        raise UserError("uvx keeps this copy only in its cache. Use `uv tool install` first.")
    uninstall()
    if isinstance(this_manager(), Launchd):
        try:
            if _start(mac_app.build(command_line())):
                return True
            warn(f"{mac_app.path().name} did not start.")
        except UserError as error:
            warn(str(error))
        uninstall()  # USB displays work without it
    return _start(command_line())


def _start(command: list[str]) -> bool:
    environment = {name: os.environ.get(name) for name in VARIABLES}
    for name, value in environment.items():
        # The service has another working directory. OPENCODE_DB is relative to OpenCode's folder.
        if value and name not in ("PATH", "OPENCODE_DB"):
            environment[name] = str(expand_home(value).absolute())
    record = msgspec.to_builtins(Record(sys.executable, environment))
    try:
        write_atomically(record_path(), json.dumps(record).encode())
        this_manager().install(command)
    except (OSError, UserError) as error:
        with suppress(UserError):
            uninstall()
        raise UserError(f"The service was not installed. {error}") from error
    return _soon(is_running)


def uninstall() -> bool:
    """True if there was one."""
    manager = this_manager()
    was_installed = manager.is_installed()
    try:
        if was_installed:
            manager.uninstall()
        with suppress(FileNotFoundError, NotADirectoryError):
            record_path().unlink()
    except OSError as error:
        raise UserError(f"Cannot remove {error.filename}: {error.strerror}.") from error
    if not _soon(lambda: not is_running()):
        raise UserError("The service is removed, but has not stopped. It ends when you log out.")
    mac_app.remove()
    return was_installed


def _soon(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
