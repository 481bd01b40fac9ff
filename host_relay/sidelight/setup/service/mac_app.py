"""A small application for the macOS service to run in.

macOS grants Bluetooth and the local network to applications. It refuses a bare Python that
launchd starts, and does not ask the user. A child process gets its application's grants.
"""

import plistlib
import shlex
import shutil
from pathlib import Path

from sidelight.errors import UserError
from sidelight.paths import state_dir
from sidelight.setup.service.tools import run_tool

IDENTIFIER = "local.sidelight.app"

_INFO = {
    "CFBundleIdentifier": IDENTIFIER,
    "CFBundleName": "Sidelight",
    "LSUIElement": True,  # no Dock icon
    "NSAppleEventsUsageDescription": "Sidelight brings an agent's terminal to the front.",
    "NSBluetoothAlwaysUsageDescription": "Sidelight talks to your paired displays.",
    "NSLocalNetworkUsageDescription": "Sidelight talks to your paired displays and phones.",
}


def path() -> Path:
    return state_dir() / "Sidelight.app"


def build(command: list[str]) -> list[str]:
    """Returns the command that runs `command` in it. The tools are part of every macOS."""
    # The application's exit status is not its child's, so launchd cannot do the restarting.
    loop = f"until {shlex.join(command)} >/dev/null 2>&1; do sleep 5; done"
    escaped = loop.replace("\\", "\\\\").replace('"', '\\"')
    script = f'try\ndo shell script "{escaped}"\nend try'
    info = path() / "Contents" / "Info.plist"
    remove()
    try:
        run_tool("osacompile", "-o", str(path()), "-e", script)
        keys = plistlib.loads(info.read_bytes()) | _INFO
        info.write_bytes(plistlib.dumps(keys))
        run_tool("codesign", "--force", "--sign", "-", str(path()))
    except (OSError, ValueError, UserError) as error:
        remove()
        raise UserError(f"{path().name} could not be made: {error}") from error
    return [str(info.parent / "MacOS" / "applet")]


def remove() -> None:
    shutil.rmtree(path(), ignore_errors=True)
