"""The board's side of an update. Each step can be repeated, and none alters the running slot."""

import os
from binascii import a2b_base64, hexlify
from hashlib import sha256

import machine

from sidelight_fw import storage, unload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_POINTER = "sidelight/slot"
_NEXT = "sidelight/next"
_PAGE = 8  # files in one answer, which must fit a crowded heap


def apply_update(slot: str, request: "Any") -> "list[Any]":
    """`[number, step, ...]` in, `[number, error, result]` out."""
    unload("sidelight_fw.updater")  # the heap has no room to keep it
    number = None
    try:
        number = request[0]
        return [number, None, _step(slot, *request[1:])]
    except Exception as error:  # the running version is sound, so it goes on
        return [number, f"{type(error).__name__}: {error}"[:120], None]


def _step(slot: str, step: str, *given: "Any") -> object:
    spare = slot[:-1] + ("a" if slot[-1] == "b" else "b")
    with open(_POINTER) as pointer:
        on_trial = pointer.read().strip() != slot[-1]
    if step == "begin":
        _remove(_NEXT)
        return on_trial
    if step == "list":
        return _list(spare if given[0] else slot, given[1])
    if step == "keep":
        if on_trial:
            storage.replace(_POINTER, slot[-1])
            machine.reset()  # nothing else stops the watchdog
    elif step == "restart":
        if "next" in os.listdir("sidelight"):
            machine.reset()
    elif step == "try":
        if not on_trial:
            storage.replace(_NEXT, spare[-1])
    elif on_trial:
        raise ValueError("the spare slot is the way back")
    else:
        _change(slot, spare, step, *given)
    return None


def _change(slot: str, spare: str, step: str, name: str, offset: int = 0, text: str = "") -> None:
    if ".." in name:
        raise ValueError(name)
    path = spare + "/" + name
    if step == "remove":
        _remove(path)
    elif step == "write":
        with open(path, "r+b") if offset else _create(path) as file:
            file.seek(offset)
            file.write(a2b_base64(text))
    elif step == "copy":
        with _create(path) as file:
            _read_pieces(slot + "/" + name, file.write)
    else:
        raise ValueError(step)


def _list(folder: str, skip: int) -> "dict[str, str]":
    page: dict[str, str] = {}
    folders = [""] if folder[-1] in os.listdir("sidelight") else []
    for prefix in folders:
        for entry in os.ilistdir(folder + prefix):
            path = prefix + "/" + entry[0]
            if entry[1] & 0x4000:
                folders.append(path)
            elif skip:
                skip -= 1
            elif len(page) < _PAGE:
                digest = sha256()
                _read_pieces(folder + path, digest.update)
                page[path[1:]] = hexlify(digest.digest()[:16]).decode()
    return page


def _read_pieces(path: str, take: "Any") -> None:
    buffer = memoryview(bytearray(512))
    with open(path, "rb") as file:
        while count := file.readinto(buffer):
            take(buffer[:count])


def _create(path: str) -> "Any":
    end = 0
    while end := path.find("/", end) + 1:
        try:
            os.mkdir(path[: end - 1])
        except OSError:
            pass
    return open(path, "wb")


def _remove(path: str) -> None:
    try:
        os.remove(path)
    except OSError as error:
        if error.errno != 2:  # gone already
            raise
