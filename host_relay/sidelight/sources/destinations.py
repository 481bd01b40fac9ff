"""Where a path in a tool call really leads."""

import ntpath
import os
import posixpath
import re
from contextlib import suppress

from sidelight.sources.timeouts import Timeout

_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_TIMEOUT = Timeout(0.5, most_stuck=4)


def without_dots(path: str, cwd: str | None) -> str:
    """With each `..` worked out from the text alone. A path that has none stays as it is."""
    if ".." not in path:
        return path
    rules = ntpath if _WINDOWS.match(path) or _WINDOWS.match(cwd or "") else posixpath
    if ".." not in path.replace(rules.sep, "/").split("/"):
        return path
    if path.startswith("~"):  # or `..` would take it for a folder
        path = os.path.expanduser(path)  # noqa: PTH111
    return str(rules.normpath(rules.join(cwd or "", path)))


def through_links(paths: list[str], cwd: str | None) -> dict[str, list[str]] | None:
    """Where links take each path, or None if the file system does not answer in time."""
    try:
        return _TIMEOUT.call(lambda: {path: _follow(path, cwd) for path in paths})
    except TimeoutError:
        return None


def _follow(path: str, cwd: str | None) -> list[str]:
    """Up to two places: a client may work out `..` before links, and the system does it after."""
    with suppress(OSError, ValueError):
        whole = os.path.join(cwd or "", os.path.expanduser(path))  # noqa: PTH111, PTH118
        # Merely looking at a network share would send it the user's credentials.
        is_share = os.name == "nt" and os.path.splitdrive(whole)[0][:1] in ("\\", "/")
        if os.path.isabs(whole) and not is_share:  # noqa: PTH117
            plain = os.path.normpath(whole)
            places = dict.fromkeys(map(os.path.realpath, (plain, whole)))
            if any(os.path.normcase(place) != os.path.normcase(plain) for place in places):
                return list(places)
    return []
