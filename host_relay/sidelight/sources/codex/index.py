"""Which rollouts exist, and which of Codex's data cannot be read."""

import os
import time
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from sidelight.sources.codex import layout
from sidelight.sources.lines import read_whole
from sidelight.sources.records import Unreadable


class RolloutIndex:
    def __init__(self, dirs: list[Path]) -> None:
        self._dirs = dirs
        self._paths: dict[str, dict[str, Path]] = {}  # by thread, then by rewind
        self._seen: set[str] = set()
        self._unknown_forms: set[Path] = set()

    def __contains__(self, thread: str) -> bool:
        return thread in self._paths

    def of(self, thread: str) -> list[Path]:
        """Oldest first."""
        return [path for _, path in sorted(self._paths.get(thread, {}).items())]

    def add(self, path: Path) -> str | None:
        """Returns its thread. It replaces the same rollout from before a move or compression."""
        if not path.name.endswith(layout.READABLE):
            self._unknown_forms.add(path)
            self._seen.add(str(path))
            return None
        if thread := layout.thread_of(path):
            self._seen.add(str(path))
            paths, rewind = self._paths.setdefault(thread, {}), layout.rewind_of(path)
            known = paths.get(rewind)
            # While both forms exist, the plain one is Codex's own choice.
            if known is None or path.suffix == ".jsonl" or not os.path.exists(known):  # noqa: PTH110
                paths[rewind] = path
        return thread

    def new_files(self, now: float, beside: Iterable[Path]) -> Iterator[Path]:
        """Those not yet added, in today's folders and those of the given rollouts."""
        days = {time.strftime("%Y/%m/%d", time.localtime(now - ago)) for ago in (0, 60)}
        folders = {home / "sessions" / day for home in self._dirs for day in days}
        for folder in folders | {path.parent for path in beside}:
            yield from (Path(file) for file in layout.files_below(folder) if file not in self._seen)

    def problem(self) -> str | None:
        """A sentence for the user, if some sessions cannot be seen."""
        self._unknown_forms = set(filter(os.path.exists, self._unknown_forms))
        if count := len(self._unknown_forms):
            return f"{count} of Codex's session files are in a form that Sidelight cannot read."
        for home in self._dirs:
            for folder in (home / name for name in layout.FOLDERS):
                if os.path.exists(folder) and not os.access(folder, os.R_OK | os.X_OK):  # noqa: PTH110
                    return "Sidelight has no permission to read Codex's sessions."
            with suppress(OSError, ValueError, LookupError, TypeError, Unreadable):
                config = tomllib.loads(read_whole(home / "config.toml").decode("utf-8-sig"))
                if config["experimental_thread_store"]["type"] != "local":
                    return "Codex's experimental_thread_store writes no files; only hooks show it."
        return None
