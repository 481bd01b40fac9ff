"""Finding programs without ever picking one from the current folder, which is often a project."""

import os
import sys
from pathlib import Path


def find_program(name: str, search_path: str | None = None) -> str | None:
    """The absolute path of `name` on the PATH. A name with a folder in it is taken as given.

    `shutil.which` and `subprocess` look in the current folder first on Windows, and anywhere
    when the PATH has an empty or relative entry.
    """
    if Path(name).name != name:
        candidates = [Path(name).absolute()]
    else:
        if search_path is None:
            search_path = os.environ.get("PATH", os.defpath)
        folders = (Path(entry.strip('"')) for entry in search_path.split(os.pathsep))
        candidates = [folder / name for folder in folders if folder.is_absolute()]
    for candidate in candidates:
        for suffix in _suffixes(name):
            path = f"{candidate}{suffix}"
            if os.path.isfile(path) and os.access(path, os.X_OK):  # noqa: PTH113 (it never raises)
                return path
    return None


def python_command(module: str, *arguments: str) -> list[str]:
    """Runs a module in this Python. Without -P it would import from the current folder."""
    return [sys.executable, "-P", "-m", module, *arguments]


def _suffixes(name: str) -> list[str]:
    if sys.platform != "win32":
        return [""]
    runnable = [".com", ".exe", ".bat", ".cmd"]
    return [""] if Path(name).suffix.lower() in runnable else runnable
