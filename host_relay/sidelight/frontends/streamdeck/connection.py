"""One running plugin: the app's messages go to its decks, and their pictures come back."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import msgspec

from sidelight.concurrency import wait_at_most
from sidelight.errors import UserError
from sidelight.frontends.base import Services
from sidelight.frontends.streamdeck import drawing
from sidelight.frontends.streamdeck.faces import Face
from sidelight.frontends.streamdeck.keypad import Keypad
from sidelight.frontends.streamdeck.protocol import (
    STRIP_ITEM,
    VERSION,
    WITHOUT_SCREEN,
    DeviceInfo,
    Message,
    Payload,
    Saved,
)
from sidelight.frontends.streamdeck.screens.screen import Place

MOST_DECKS = 32
MOST_PLACES = 256  # on one deck
_PAUSE_SECONDS = 0.1  # between frames, unless a key is pressed
_LAYOUT_AFTER_SECONDS = 3.0  # by when the app has told of any keys in view

Json = dict[str, object]


@dataclass
class Invitation:
    """`sidelight streamdeck enrol` waits for a hold. It, not the relay, then enrols the deck."""

    secret: str
    taken_by: "asyncio.Future[Keypad | None]" = field(default_factory=asyncio.Future)


class Connection:
    def __init__(self, services: Services, send: Callable[[Json], Awaitable[None]]) -> None:
        self.keypads: dict[str, Keypad] = {}
        self._services, self._send = services, send
        self._context = ""  # the plugin's own
        self._known: dict[str, DeviceInfo] = {}
        self._saved: Saved | None = None  # until the app has said
        self._invitation: Invitation | None = None
        self._new_since: dict[str, float] = {}  # when each deck was plugged in
        self._outbox: list[Json] = []
        self._mark = 0
        self._news, self._input, self._marked = asyncio.Event(), asyncio.Event(), asyncio.Event()

    def receive(self, message: Message) -> None:
        """Raises UserError if the plugin is of another version."""
        payload, keypad = message.payload or Payload(), self.keypads.get(message.device)
        place = keypad.places.get(message.context) if keypad else None
        match message.event:
            case "mark" if message.mark == self._mark:
                self._marked.set()
                return
            case "hello":
                if message.version != VERSION:
                    raise UserError("The plugin is of another version.")
                self._context = message.context
                self._known = {info.id: info for info in message.devices}
            case "didReceiveGlobalSettings":
                self._load(payload.settings)
            case "deviceDidConnect":
                if keypad := self._keypad(message.device, message.deviceInfo):
                    keypad.is_plugged_in, self._new_since[keypad.id] = True, time.monotonic()
                    keypad.redraw()
            case "deviceDidDisconnect" if keypad:
                keypad.is_plugged_in = False
                keypad.redraw()
            case "systemDidWakeUp":
                for keypad in self.keypads.values():
                    keypad.redraw()
            case "willAppear":
                self._appear(message, payload)
            case "willDisappear" if keypad and place:
                del keypad.places[place.context]
                keypad.redraw()
            case "keyDown" if keypad and place:
                keypad.key_down(place, message.at)
            case "keyUp" if keypad and place:
                keypad.key_up(place, message.at)
            case "dialDown" | "touchTap" if keypad and place:
                keypad.tap(place)
            case "dialRotate" if keypad and place:
                keypad.turn(place, payload.ticks)
            case _:
                return
        self._wake()

    def invite(self, invitation: Invitation | None) -> None:
        self._invitation = invitation
        self._wake()

    async def run(self) -> None:
        """Until cancelled."""
        try:
            with self._services.view.watching(self._news.set):
                while True:
                    self._news.clear()
                    self._input.clear()
                    await self._show_frame()
                    await wait_at_most(self._input, _PAUSE_SECONDS)
                    waits = [keypad.seconds_to_next_change for keypad in self.keypads.values()]
                    await wait_at_most(self._news, min([*waits, 1.0 if self._new_since else 60.0]))
        finally:
            for keypad in self.keypads.values():
                keypad.close()

    async def _show_frame(self) -> None:
        self._offer_layouts()
        keypads, changed = list(self.keypads.values()), dict[Place, Face]()
        for keypad in keypads:
            keypad.is_invited = bool(self._invitation and self._saved and keypad.can_act)
            changed |= keypad.refresh()
        messages, self._outbox = self._outbox, []
        if changed:
            messages += await asyncio.to_thread(_pictures, changed)
        for message in messages:
            await self._send(message)
        if changed or any(keypad.needs_showing for keypad in keypads):
            self._mark += 1
            self._marked.clear()
            await self._send({"event": "mark", "mark": self._mark})
            await self._marked.wait()
        for keypad in keypads:
            keypad.shown()

    def _appear(self, message: Message, payload: Payload) -> None:
        at, keypad = payload.coordinates, self._keypad(message.device)
        if at and keypad and not payload.isInMultiAction and len(keypad.places) < MOST_PLACES:
            place = Place(payload.controller == "Encoder", at.row, at.column, message.context)
            # The app may tell of a key before it tells that the one in its place has gone.
            keypad.places = {id: it for id, it in keypad.places.items() if it[:3] != place[:3]}
            keypad.places[place.context] = place
            keypad.redraw()

    def _keypad(self, id: str, info: DeviceInfo | None = None) -> Keypad | None:
        if id not in self.keypads and len(self.keypads) < MOST_DECKS:
            info = self._known[id] = info or self._known.get(id) or DeviceInfo()
            if info.type not in WITHOUT_SCREEN:
                info = msgspec.structs.replace(info, id=id)
                self.keypads[id] = Keypad(self._services, info, self._wake, self._answer_invitation)
                self.keypads[id].identify(self._saved.secrets.get(id) if self._saved else None)
        return self.keypads.get(id)

    def _load(self, settings: object) -> None:
        try:
            self._saved = msgspec.convert(settings, Saved)
        except msgspec.ValidationError:
            self._saved = Saved()
        for keypad in self.keypads.values():
            keypad.identify(self._saved.secrets.get(keypad.id))

    def _save(self) -> None:
        saved = msgspec.to_builtins(self._saved)
        self._outbox.append(
            {"event": "setGlobalSettings", "context": self._context, "payload": saved}
        )

    def _offer_layouts(self) -> None:
        """Once for each deck. The app asks before it installs a layout that it lacks."""
        now, saved = time.monotonic(), self._saved
        for id, since in list(self._new_since.items()):
            if now - since < _LAYOUT_AFTER_SECONDS:
                continue
            del self._new_since[id]
            keypad = self.keypads[id]
            if saved and id not in saved.laid_out and keypad.is_plugged_in:
                saved.laid_out.append(id)
                self._save()
                if keypad.model.columns and not keypad.places:
                    switch: Json = {"event": "switchToProfile", "context": self._context}
                    profile = {"profile": keypad.model.profile}
                    self._outbox.append(switch | {"device": id, "payload": profile})

    def _answer_invitation(self, keypad: Keypad, agrees: bool) -> None:
        invitation, self._invitation = self._invitation, None
        if invitation and self._saved and not invitation.taken_by.done():
            if agrees:
                self._saved.secrets[keypad.id] = invitation.secret
                keypad.identify(invitation.secret)
                self._save()
            invitation.taken_by.set_result(keypad if agrees else None)

    def _wake(self) -> None:
        self._news.set()
        self._input.set()


def _pictures(changed: dict[Place, Face]) -> list[Json]:
    messages: list[Json] = []
    for place, face in changed.items():
        image, to = drawing.data_uri(face), {"context": place.context}
        # Some versions of OpenDeck draw a dial from its image, and ignore its feedback.
        messages.append({"event": "setImage", **to, "payload": {"image": image}})
        if place.is_dial:
            messages.append({"event": "setFeedback", **to, "payload": {STRIP_ITEM: image}})
    return messages
