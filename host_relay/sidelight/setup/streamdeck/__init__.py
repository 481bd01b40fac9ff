"""Putting the Stream Deck plugin where Elgato's app and OpenDeck look, and taking it away."""

import os
import shutil
import sys
from pathlib import Path

from sidelight.errors import UserError
from sidelight.files import write_atomically

UUID = "dev.sidelight.streamdeck"  # the app knows the user's keys by it, so it is for ever
FOLDER = f"{UUID}.sdPlugin"


def places() -> list[tuple[str, Path]]:
    """Each app that this system could have, and the plugin's folder there."""
    home, env = Path.home(), os.environ
    if sys.platform == "darwin":
        data = home / "Library/Application Support"
        found = [("Stream Deck", data / "com.elgato.StreamDeck/Plugins")]
    elif sys.platform == "win32":
        data = Path(env.get("APPDATA") or home / "AppData/Roaming")
        found = [("Stream Deck", data / "Elgato/StreamDeck/Plugins")]
    else:
        data = Path(env.get("XDG_CONFIG_HOME") or home / ".config")
        found = [("OpenDeck", home / ".var/app/me.amankhanna.opendeck/config/opendeck/plugins")]
    found.append(("OpenDeck", data / "opendeck/plugins"))
    return [(app, plugins / FOLDER) for app, plugins in found]


def installed() -> list[tuple[str, Path]]:
    return [(app, folder) for app, folder in places() if folder.exists()]


def install() -> list[tuple[str, Path]]:
    """For each app that has been run here."""
    from sidelight.setup.streamdeck.package import plugin_files

    found = [(app, folder) for app, folder in places() if folder.parents[1].is_dir()]
    if not found:
        raise UserError(
            "Neither Elgato's Stream Deck app nor OpenDeck was found. Start yours once and try"
            " again, or open the file from `sidelight streamdeck pack FILE` with it."
        )
    files = plugin_files()
    for _, folder in found:
        # File by file, since Windows will not replace the folder of a running plugin.
        for name, content in files.items():
            write_atomically(folder / name, content, 0o644)
    return found


def uninstall() -> list[tuple[str, Path]]:
    found = installed()
    for app, folder in found:
        try:
            folder.unlink() if folder.is_symlink() else shutil.rmtree(folder)
        except OSError as error:
            problem = f"Cannot remove {folder}: {error.strerror}. Quit {app} and try again."
            raise UserError(problem) from error
    return found
