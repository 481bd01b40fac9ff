"""Where Sidelight keeps its own files. SIDELIGHT_HOME, if set, holds them all."""

import os
import sys
from pathlib import Path, PurePath


def settings_dir() -> Path:
    """What the user would miss: settings, their own boards, pairing keys."""
    return _chosen_home() or _platform_dir("user_config_dir")


def cache_dir() -> Path:
    """What can be deleted at any time."""
    home = _chosen_home()
    return home / "cache" if home else _platform_dir("user_cache_dir")


def state_dir() -> Path:
    """Logs and backups."""
    home = _chosen_home()
    return home / "state" if home else _platform_dir("user_state_dir")


def run_dir() -> Path:
    """What a running relay publishes. Hook commands name it, so it must outlive a login."""
    home = _chosen_home()
    folder = home / "run" if home else state_dir() / "run"
    return _past_redirection(folder) if "WindowsApps" in sys.base_prefix else folder


def expand_home(path: str) -> Path:
    """`Path.expanduser` would raise on `~work`, a likely slip for `~/work`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _chosen_home() -> Path | None:
    home = os.environ.get("SIDELIGHT_HOME")
    return expand_home(home).absolute() if home else None


def _past_redirection(folder: Path) -> Path:
    """Windows moves what the Microsoft Store's Python writes, and curl would not find it.

    Only an existing file's real path tells where to.
    """
    marker = folder / ".here"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        marker.touch()
    except OSError:
        return folder  # whoever writes there next reports it
    return marker.resolve().parent


def _platform_dir(kind: str) -> Path:
    import platformdirs

    return Path(getattr(platformdirs.PlatformDirs("sidelight", appauthor=False), kind))


def in_utf8(path: PurePath | str) -> str:
    """For a file that other programs read, which they do as UTF-8 whatever our locale is."""
    return os.fsencode(path if isinstance(path, str) else path.as_posix()).decode(
        errors="surrogateescape"
    )
