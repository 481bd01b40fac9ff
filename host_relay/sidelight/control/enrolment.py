"""Which devices may act on agents. Only a hash of each one's secret is stored.

A display's is in its table in the settings. Every other kind of device is in `devices.json`,
which commands may edit while the relay runs.
"""

import asyncio
import hashlib
import secrets
import time
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from sidelight.concurrency import until_next
from sidelight.errors import UserError
from sidelight.json_file import JsonFile
from sidelight.paths import settings_dir
from sidelight.settings.schema import Settings
from sidelight.settings.store import update_settings

if TYPE_CHECKING:
    from sidelight.live.store import FleetStore

VERSION = 1
DISPLAY = "display"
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


_FILE = JsonFile(devices_path, lambda: _File(VERSION), "enrol each device again")


def enrolled_devices() -> list[Enrolled]:
    """All but displays. Raises UserError if the file cannot be understood."""
    return _FILE.load().devices


def enrol(kind: str, id: str, name: str, secret: str) -> None:
    """For a command, once the user has confirmed it. No route may lead here."""
    with _FILE.editing() as stored:
        stored.devices = [it for it in stored.devices if (it.kind, it.id) != (kind, id)]
        stored.devices.append(Enrolled(kind, id, name, digest_of(secret), time.time()))


def revoke(kind: str, id: str) -> bool:
    """Return whether it was enrolled."""
    with _FILE.editing() as stored:
        before = stored.devices
        stored.devices = [it for it in before if (it.kind, it.id) != (kind, id)]
        return stored.devices != before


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
        proof = identity.kind, identity.id, digest_of(identity.secret)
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
            self._temporary.add((identity.kind, identity.id, digest_of(secret)))
        elif identity.kind == DISPLAY:
            table = "displays", self._store.settings.display_name(identity.id) or identity.name
            values = {"id": identity.id, "enrolment": digest_of(secret)}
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
            await asyncio.sleep(until_next(_LOOK_EVERY_SECONDS))


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
