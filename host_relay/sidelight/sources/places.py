"""Which project a directory belongs to, and which account a config directory is."""

import os
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from sidelight.sources.lines import read_whole
from sidelight.sources.records import Unreadable


@lru_cache(maxsize=1024)
def project_of(cwd: str) -> str:
    """Its repository's name, which worktrees share. Reads .git files and runs nothing."""
    # The Windows form splits at both kinds of slash, so it serves paths from any machine.
    parts = PureWindowsPath(cwd).parts
    with suppress(OSError, ValueError, Unreadable):
        if checkout := _checkout_holding(Path(cwd)):
            return _repository_name(checkout)
    for index in range(1, len(parts) - 1):  # a worktree that is gone, or on another machine
        if parts[index : index + 2] == (".claude", "worktrees"):
            return parts[index - 1]
    return PureWindowsPath(cwd).name or cwd


def branch_of(cwd: str) -> str | None:
    """The one checked out now, for a client that records none. "HEAD" if there is none."""
    with suppress(OSError, ValueError, Unreadable):
        if checkout := _checkout_holding(Path(cwd)):
            head = read_whole(_git_dir(checkout) / "HEAD").decode().strip()
            branch = head.partition("ref: refs/heads/")[2] or "HEAD"
            return None if branch == ".invalid" else branch  # git keeps it in a reftable
    return None


def _checkout_holding(cwd: Path) -> Path | None:
    directories = (cwd, *cwd.parents) if cwd.is_absolute() and cwd.is_dir() else ()
    # A home directory under git is a dotfiles repository, not the project.
    return next((it for it in directories if (it / ".git").exists() and it != Path.home()), None)


def _git_dir(checkout: Path) -> Path:
    link = checkout / ".git"
    if not link.is_file():
        return link
    return checkout / read_whole(link).decode().removeprefix("gitdir:").strip()


def _repository_name(checkout: Path) -> str:
    git_dir = _git_dir(checkout)
    if git_dir.parent == checkout or git_dir.parent.name != "worktrees":
        return checkout.name
    common = git_dir.resolve().parent.parent
    return common.parent.name if common.name[0] == "." else common.name.removesuffix(".git")


def folded(name: str) -> str:
    """For matching typed text: without letter case, or macOS's way of storing accents."""
    return unicodedata.normalize("NFC", name.strip().casefold()).encode(errors="replace").decode()


def is_within(path: Path, root: Path) -> bool:
    """For paths that came from `root`. Every file event asks, and `is_relative_to` is slow."""
    return f"{path}{os.sep}".startswith(f"{root}{os.sep}")


def dir_holding(file: str | None, dirs: Collection[Path]) -> Path | None:
    """By the path that a client used, since two accounts may link to one history."""
    if len(dirs) == 1 or not file:
        return None
    above = (Path(os.path.realpath(parent)) for parent in Path(file.replace("\0", "")).parents)
    return next((parent for parent in above if parent in dirs), None)


def account_names(dirs: list[Path]) -> dict[Path, str | None]:
    """A lone directory needs no name. Others go by the end of their path that tells them apart."""
    if len(dirs) == 1:
        return {dirs[0]: None}
    for depth in range(1, max(len(path.parts) for path in dirs) + 1):
        names = ["/".join(part.lstrip(".") for part in path.parts[-depth:]) for path in dirs]
        if len(set(names)) == len(dirs):
            return dict(zip(dirs, names, strict=True))
    return {path: str(path) for path in dirs}
