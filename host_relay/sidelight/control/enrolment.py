"""Which devices may act on agents. Only a hash of each one's secret is stored.

A display's is in its table in the settings. Every other kind of device is in `devices.json`,
which commands may edit while the relay runs.
"""

import asyncio
import hashlib
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.paths import settings_dir
from sidelight.settings.schema import Settings
from sidelight.settings.store import update_settings

if TYPE_CHECKING:
    from sidelight.live.store import FleetStore

VERSION = 1
DISPLAY = "display"
_LOCK_SECONDS = 10
_LOOK_EVERY_SECONDS = 1.0


class Identity(msgspec.Struct, frozen=True, kw_only=True):
    """Who is at the other end, as far as its front end has made sure."""

    kind: str  # DISPLAY, "browser", "streamdeck"
    id: str
    name: str  # for people, and the audit log
    secret: str | None = None  # what it has proved that it holds
    may_answer: bool = True  # false where its screen or its link is not fit for it
    keyboard: bool = False  # without one, it can send only the user's saved texts
    enrols_itself: bool = False  # by a hold on the thing itself; otherwise only by `enrol`
    temporary: bool = False  # its enrolment ends with the relay


class Enrolled(msgspec.Struct, frozen=True):
    kind: str
    id: str
    name: str
    digest: str
    enrolled_at: float


class _File(msgspec.Struct):
    version: int
    devices: list[Enrolled] = []


def devices_path() -> Path:
    return settings_dir() / "devices.json"


def enrolled_devices() -> list[Enrolled]:
    """All but displays. Raises UserError if the file cannot be understood."""
    path = devices_path()
    try:
        stored = msgspec.json.decode(path.read_text("utf-8-sig"), type=_File)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is damaged. Delete it, and enrol each device again.") from error
    if stored.version > VERSION:
        raise UserError(f"{path} is version {stored.version}, from a newer Sidelight. Upgrade it.")
    return stored.devices


def enrol(kind: str, id: str, name: str, secret: str) -> None:
    """For a command, once the user has confirmed it. No route may lead here."""
    with _editing() as devices:
        devices[kind, id] = Enrolled(kind, id, name, _digest(secret), time.time())


def revoke(kind: str, id: str) -> bool:
    """Return whether it was enrolled."""
    with _editing() as devices:
        return devices.pop((kind, id), None) is not None


def any_enrolled(settings: Settings, devices: list[Enrolled]) -> bool:
    return bool(devices) or any(display.enrolment for display in settings.displays.values())


class Enrolments:
    """The running relay's view of them."""

    def __init__(self, store: "FleetStore") -> None:
        self._store = store
        self._devices: list[Enrolled] = []
        self._temporary: set[tuple[str, str, str]] = set()

    def exist(self) -> bool:
        return bool(self._temporary) or any_enrolled(self._store.settings, self._devices)

    def has(self, identity: Identity) -> bool:
        if not identity.secret:
            return False
        proof = identity.kind, identity.id, _digest(identity.secret)
        if identity.temporary:
            return proof in self._temporary
        displays = self._store.settings.displays.values()
        known = {(DISPLAY, display.id, display.enrolment) for display in displays}
        return proof in known | {
            (device.kind, device.id, device.digest) for device in self._devices
        }

    async def add(self, identity: Identity) -> str:
        """Return the new secret for the device to keep, or raise UserError."""
        secret = secrets.token_hex(16)
        if identity.temporary:
            self._temporary.add((identity.kind, identity.id, _digest(secret)))
        elif identity.kind == DISPLAY:
            table = "displays", self._store.settings.display_name(identity.id) or identity.name
            values = {"id": identity.id, "enrolment": _digest(secret)}
            await asyncio.to_thread(update_settings, {(*table, k): v for k, v in values.items()})
            await self._store.reload_settings()
        else:
            await asyncio.to_thread(enrol, identity.kind, identity.id, identity.name, secret)
            await self.reload()
        return secret

    async def reload(self) -> None:
        try:
            devices, problem = await asyncio.to_thread(enrolled_devices), None
        except UserError:
            devices, problem = [], "devices.json has an error"
        self._store.warn("devices", problem)
        if devices != self._devices:
            self._devices = devices
            self._store.changed()

    async def run(self) -> None:
        while True:
            if self._store.settings.approvals:
                await self.reload()
            await asyncio.sleep(_LOOK_EVERY_SECONDS)


@contextmanager
def _editing() -> Iterator[dict[tuple[str, str], Enrolled]]:
    from filelock import FileLock

    path = devices_path()
    try:
        with FileLock(path.with_suffix(".lock"), _LOCK_SECONDS):
            devices = {(device.kind, device.id): device for device in enrolled_devices()}
            yield devices
            encoded = msgspec.json.encode(_File(VERSION, list(devices.values())))
            write_atomically(path, msgspec.json.format(encoded) + b"\n")
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}.") from error


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
