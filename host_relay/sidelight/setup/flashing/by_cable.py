"""Installing Sidelight's files from the board's prompt."""

import json
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from sidelight.boards.bundle import main_py
from sidelight.boards.schema import Board
from sidelight.errors import UserError
from sidelight.links.pairings import BOARD_FILE
from sidelight.setup.flashing.repl import Repl
from sidelight.setup.flashing.slots import damaged, fill_spare
from sidelight_fw import storage

_POINTER = "sidelight/slot"
_NEXT = "sidelight/next"
_OUR_MAIN = b"# Sidelight's main.py."


class _Slots:
    def __init__(self, repl: Repl) -> None:
        self._repl = repl
        pointer = (repl.start_of(_POINTER) or b"").strip()
        self.running = pointer.decode() if pointer in (b"a", b"b") else None
        self.spare = "b" if self.running == "a" else "a"

    def digests(self, spare: bool) -> dict[str, str]:
        slot = self.spare if spare else self.running
        return self._repl.digests(f"sidelight/{slot}") if slot else {}

    def write(self, name: str, content: bytes, sent: Callable[[int], None]) -> None:
        self._repl.write(f"sidelight/{self.spare}/{name}", content, sent)

    def copy(self, name: str) -> None:
        self._repl.copy(f"sidelight/{self.running}/{name}", f"sidelight/{self.spare}/{name}")

    def remove(self, name: str) -> None:
        self._repl.remove(f"sidelight/{self.spare}/{name}")


def installed_board(repl: Repl) -> str | None:
    """The id of the board that its running slot was made for."""
    slot = _Slots(repl).running
    board_id = slot and _stored(repl, f"sidelight/{slot}/board.json").get("id")
    return board_id if isinstance(board_id, str) else None


def check_stored_files(repl: Repl) -> None:
    """This firmware would misread or overwrite the settings and keys of a newer one."""
    for path in (storage.SETTINGS, BOARD_FILE):
        version = _stored(repl, path).get("version")
        if isinstance(version, int) and version > storage.VERSION:
            raise UserError(
                f"The board's {path} is version {version}, from a newer Sidelight. Nothing was "
                "changed. Upgrade Sidelight, or start anew with `sidelight flash --erase`."
            )


def has_foreign_main(repl: Repl) -> bool:
    main = repl.start_of("main.py") or b""
    return bool(main.strip()) and not main.startswith(_OUR_MAIN)


def name_for_foreign_main(repl: Repl) -> str:
    """One that holds no earlier copy."""
    names = ("main.py.before-sidelight" + (f"-{each}" if each > 1 else "") for each in count(1))
    return next(name for name in names if repl.start_of(name) is None)


def install(repl: Repl, board: Board, optimise: bool = True) -> None:
    if repl.start_of(_NEXT) is not None:  # from an update over the air that was given up
        repl.remove(_NEXT)
    slots = _Slots(repl)
    if fill_spare(slots, board, optimise):
        _replace(repl, _POINTER, slots.spare.encode())
    if repl.start_of("main.py") != main_py():
        if has_foreign_main(repl):
            repl.copy("main.py", name_for_foreign_main(repl))
        _replace(repl, "main.py", main_py())


def _stored(repl: Repl, path: str) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(document := json.loads(repl.start_of(path) or b""), dict):
            return document
    return {}


def _replace(repl: Repl, path: str, content: bytes) -> None:
    repl.write(path + ".new", content)
    if repl.start_of(path + ".new") != content:
        raise damaged(path)
    repl.rename(path + ".new", path)
