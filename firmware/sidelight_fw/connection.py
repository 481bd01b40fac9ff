"""The board's end of one link: say hello until a relay answers, then carry messages."""

import os

from sidelight_fw import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_RESEND_AFTER_MS = 700
_SILENCE_MS = 3000  # three missed beats
_LONGEST_BACKLOG = 8


def random_id() -> int:
    """Never zero, and a small integer even when doubled."""
    return int.from_bytes(os.urandom(4), "big") >> 4 | 1 << 28


class Connection:
    """`link` has a `name`, and a `read` and a `write` that do not wait for the other end."""

    def __init__(self, link: "Any", hello: "Callable[[], dict[str, Any]]") -> None:
        self.link = link
        self.hello_every_ms = 1000
        self._hello = hello
        self._lines = wire.LineReader(wire.CHUNK_BYTES + 16)
        self._heard_at = 0
        self.reconnect()

    def reconnect(self) -> None:
        """Start a new connection, which makes the relay send everything again."""
        self._id = random_id()
        self._channel = wire.Channel(self._id, wire.BOARD)
        self._write_at = 0
        self.connected = False

    def send(self, kind: str, payload: object) -> None:
        # No other `need` is sent until this one is answered, so it must not be dropped.
        if self.connected and (self._channel.backlog < _LONGEST_BACKLOG or kind == "need"):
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
            self.reconnect()
        self.flush(now)
        return messages

    def flush(self, now: int) -> None:
        if not self.connected:
            if now >= self._write_at:
                hello = self._hello()
                hello["call"] = self._id
                self.link.write(wire.hello_line(hello))
                self._write_at = now + self.hello_every_ms
            return
        if now >= self._write_at:
            self._channel.resend()
            self._write_at = now + _RESEND_AFTER_MS
        elif not self._channel.backlog:
            self._write_at = now + _RESEND_AFTER_MS
        output = self._channel.take_output()
        if output:
            self.link.write(output)
