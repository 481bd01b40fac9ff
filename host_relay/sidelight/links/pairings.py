"""The keys of paired displays, kept in a private file beside the settings."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.paths import settings_dir
from sidelight.settings.schema import DisplaySettings
from sidelight_fw import storage

VERSION = 1
BOARD_FILE = "sidelight/pairing.json"
PORT = 7447
SIMULATOR_ID = b"SIM".hex()  # how the id of every simulated board starts
_LOCK_SECONDS = 10

RadioName = Literal["wifi", "ble"]
HexKey = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class Pairing(msgspec.Struct, frozen=True):
    """All that it takes to dial one display."""

    id: str
    radio: RadioName
    key: HexKey
    address: str | None = None  # named by the user
    last_address: str | None = None

    def __repr__(self) -> str:
        return f"Pairing({self.place})"  # so that no log or traceback has the key

    @property
    def name(self) -> str:
        """What it calls itself on the network and over Bluetooth."""
        return f"sidelight-{self.id}"

    @property
    def place(self) -> str:
        return f"{self.radio}:{self.id}"

    @property
    def is_simulated(self) -> bool:
        host, _, port = (self.address or "").partition(":")
        is_local = self.radio == "ble" or (host == "127.0.0.1" and port.isdecimal())
        return is_local and self.id.startswith(SIMULATOR_ID)


class _Entry(msgspec.Struct, omit_defaults=True):
    key: HexKey
    last_address: str | None = None


class _Versioned(msgspec.Struct):
    version: int


class _Keys(_Versioned):
    displays: dict[str, _Entry]  # by id


def board_file(pairing: Pairing, ssid: str = "", password: str = "") -> bytes:
    """What the display keeps, as BOARD_FILE."""
    facts = {"radio": pairing.radio, "name": pairing.name, "key": pairing.key}
    network = {"ssid": ssid, "password": password} if pairing.radio == "wifi" else {}
    return msgspec.json.encode({"version": storage.VERSION, **facts, **network})


def keys_path() -> Path:
    return settings_dir() / "keys.json"


def paired_displays(displays: Iterable[DisplaySettings]) -> list[Pairing]:
    """Those that have a radio in the settings and a key in the file."""
    wireless = [display for display in displays if display.radio]
    entries = _load().displays if wireless else {}
    return [
        Pairing(display.id, display.radio, entry.key, display.address, entry.last_address)
        for display in wireless
        if display.id and display.radio and (entry := entries.get(display.id))
    ]


def check_keys() -> None:
    _load()


def save_key(pairing: Pairing) -> None:
    with _editing() as entries:
        entries[pairing.id] = _Entry(pairing.key, pairing.last_address)


def forget_key(display_id: str) -> bool:
    """Return whether there was one."""
    with _editing() as entries:
        return entries.pop(display_id, None) is not None


def note_address(display_id: str, address: str) -> None:
    with _editing() as entries:
        if display_id in entries:
            entries[display_id].last_address = address


def _load() -> _Keys:
    path = keys_path()
    try:
        text = path.read_text("utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Versioned).version) > VERSION:
            raise UserError(f"{path} is version {version}, from a newer Sidelight. Upgrade it.")
        return msgspec.json.decode(text, type=_Keys)
    except FileNotFoundError:
        return _Keys(VERSION, {})
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is damaged. Delete it, and pair each display again.") from error


@contextmanager
def _editing() -> Iterator[dict[str, _Entry]]:
    from filelock import FileLock

    path = keys_path()
    try:
        with FileLock(path.with_suffix(".lock"), _LOCK_SECONDS):
            keys = _load()
            yield keys.displays
            write_atomically(path, msgspec.json.format(msgspec.json.encode(keys)) + b"\n")
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}.") from error
