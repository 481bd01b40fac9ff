"""The board's end of one link: say hello until a relay answers, then carry messages."""

import os

from sidelight_fw import drop_constructors, storage, wire
from sidelight_fw.usb import UsbLink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_PAIRING = "sidelight/pairing.json"
_RESEND_AFTER_MS = 700
_SILENCE_MS = 3000  # three missed beats
_LONGEST_BACKLOG = 8

_paired: "Any" = None


def random_id() -> int:
    """Never zero, and a small integer even when doubled."""
    return int.from_bytes(os.urandom(4), "big") >> 4 | 1 << 28


class Caller:
    """`link` has a `name`, and a `read` and a `write` that do not wait for the other end."""

    def __init__(self, link: "Any", hello: "Callable[[], dict[str, Any]]") -> None:
        self.link = link
        self.hello_every_ms = 1000
        self._hello = hello
        self._lines = wire.LineReader(wire.CHUNK_BYTES + 16)
        self._heard_at = 0
        self.hang_up()

    def hang_up(self) -> None:
        """Start a new call, which makes the relay send everything again."""
        self._call = random_id()
        self._channel = wire.Channel(self._call, wire.BOARD)
        self._speak_at = 0
        self.connected = False

    def send(self, kind: str, payload: object) -> None:
        if self.connected and self._channel.backlog < _LONGEST_BACKLOG:
            self._channel.send(kind, payload)

    def poll(self, now: int) -> "list[tuple[str, Any]]":
        """Acknowledge what has come, and return the messages that it completes."""
        messages = []
        channel = self._channel
        data = self.link.read()
        if data:
            heard = channel.lines_heard
            for line in self._lines.feed(data):
                message = channel.receive(line)
                if message:
                    messages.append(message)
            if channel.lines_heard != heard:
                self.connected = True
                self._heard_at = now
        if self.connected and now - self._heard_at > _SILENCE_MS:
            self.hang_up()
        self.speak(now)
        return messages

    def speak(self, now: int) -> None:
        if not self.connected:
            if now >= self._speak_at:
                hello = self._hello()
                hello["call"] = self._call
                self.link.write(wire.hello_line(hello))
                self._speak_at = now + self.hello_every_ms
            return
        if now >= self._speak_at:
            self._channel.resend()
            self._speak_at = now + _RESEND_AFTER_MS
        elif not self._channel.backlog:
            self._speak_at = now + _RESEND_AFTER_MS
        output = self._channel.take_output()
        if output:
            self.link.write(output)


def open_radio() -> "Any":
    """Load and start the paired radio, once. Gives its Switch, itself and its key, or ()."""
    global _paired
    if _paired is None:
        _paired = ()
        pairing = storage.load(_PAIRING)
        if pairing.get("version") == storage.VERSION:
            try:
                name, secret = pairing["radio"], bytes.fromhex(pairing["key"])
                radio = getattr(__import__("sidelight_fw." + name), name).Radio(pairing)
                drop_constructors(radio)
                from sidelight_fw.radio import Switch

                _paired = Switch, radio, secret
            except Exception as error:  # USB must go on working, as it is how to pair again
                print("no radio:", repr(error))
    return _paired


def open_caller(hello: "Callable[[], dict[str, Any]]") -> "Any":
    usb, paired = Caller(UsbLink(), hello), open_radio()
    caller = paired[0](usb, paired[1], paired[2], hello) if paired else usb
    drop_constructors(usb, usb.link, caller)
    return caller
