"""Installing into the slot that is not running, so that an interruption harms nothing."""

import hashlib
import json
from contextlib import suppress

import click

from sidelight.boards.bundle import main_py, slot_files
from sidelight.boards.schema import Board
from sidelight.errors import UserError
from sidelight.setup.flashing.repl import Repl

KEPT_MAIN = "main.py.before-sidelight"

_POINTER = "sidelight/slot"
_OUR_MAIN = b"# Sidelight's main.py."


def installed_board(repl: Repl) -> str | None:
    """The id of the board that its running slot was made for."""
    if slot := _running_slot(repl):
        with suppress(ValueError, KeyError, TypeError):
            return str(json.loads(repl.start_of(f"sidelight/{slot}/board.json") or b"")["id"])
    return None


def has_foreign_main(repl: Repl) -> bool:
    main = repl.start_of("main.py") or b""
    return bool(main.strip()) and not main.startswith(_OUR_MAIN)


def install(repl: Repl, board: Board) -> None:
    files = slot_files(board, compiled=True)
    wanted = {name: hashlib.sha256(content).hexdigest()[:32] for name, content in files.items()}
    running = _running_slot(repl)
    at_hand = repl.digests(f"sidelight/{running}") if running else {}
    if at_hand == wanted:
        click.echo("Its files are up to date.")
    else:
        spare = "b" if running == "a" else "a"
        copies = {
            name: f"sidelight/{running}/{name}" for name, _ in at_hand.items() & wanted.items()
        }
        _fill(repl, f"sidelight/{spare}", files, wanted, copies)
        _replace(repl, _POINTER, spare.encode())
    if repl.start_of("main.py") != main_py():
        if has_foreign_main(repl):
            repl.copy("main.py", KEPT_MAIN)
        _replace(repl, "main.py", main_py())


def _running_slot(repl: Repl) -> str | None:
    pointer = (repl.start_of(_POINTER) or b"").strip()
    return pointer.decode() if pointer in (b"a", b"b") else None


def _fill(
    repl: Repl, folder: str, files: dict[str, bytes], wanted: dict[str, str], copies: dict[str, str]
) -> None:
    """`copies` says where on the board a file already is, which spares sending it."""
    there = repl.digests(folder)
    for name in there.keys() - wanted.keys():
        repl.remove(f"{folder}/{name}")
    missing = [name for name in files if there.get(name) != wanted[name]]
    to_send = [name for name in missing if name not in copies]
    size = sum(len(files[name]) for name in to_send)
    label = f"Sending {len(to_send)} of {len(files)} files ({-(-size // 1024)} KB)"
    with click.progressbar(length=size + len(missing), label=label) as bar:
        for name in missing:
            if name in copies:
                repl.copy(copies[name], f"{folder}/{name}")
            else:
                repl.write(f"{folder}/{name}", files[name], bar.update)
            bar.update(1)
    if wrong := repl.digests(folder).items() ^ wanted.items():
        raise _damaged(min(wrong)[0])


def _replace(repl: Repl, path: str, content: bytes) -> None:
    repl.write(path + ".new", content)
    if repl.start_of(path + ".new") != content:
        raise _damaged(path)
    repl.rename(path + ".new", path)


def _damaged(name: str) -> UserError:
    return UserError(
        f"{name} arrived damaged, so the board keeps what it ran before. Run the same command "
        "again, with another cable if this repeats."
    )
