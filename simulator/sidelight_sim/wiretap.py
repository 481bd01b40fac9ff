"""Reads a link as a logic analyser would, to know what the board has yet to show."""

import time
from typing import Any

from sidelight_fw import wire

_LONGEST_LINE = 4096
_CHANGES = ("view", "set", "glyph", "settings", "need", "shown")


class Wiretap:
    """Call it with each run of bytes, and whether the board sent it."""

    def __init__(self) -> None:
        self.hello: Any = None  # the latest
        self.shown: object = None  # the id of the view that the board last said it shows
        self.changes = 0  # messages that bear on the picture
        self.last_heard = 0.0  # when the relay last sent a message
        self._sent: object = None
        self._glyphs_owed = 0
        self._unacknowledged = b""  # the number of the board's chunk
        self._lines = {side: wire.LineReader(_LONGEST_LINE) for side in (True, False)}
        self._channels: dict[bool, wire.Channel] = {}

    @property
    def is_quiet(self) -> bool:
        """The latest view is shown, and neither end is waiting for the other."""
        is_shown = self._sent is not None and self._sent == self.shown
        return is_shown and self._glyphs_owed <= 0 and not self._unacknowledged

    def __call__(self, data: bytes, from_board: bool) -> None:
        for line in self._lines[from_board].feed(data):
            if hello := wire.read_hello(line):
                if not self.hello or hello["call"] != self.hello["call"]:
                    self.on_connection(hello["call"])
                self.hello = hello
            elif self._channels:
                self._read_line(line, from_board)

    def on_connection(self, connection_id: int) -> None:
        sides = {True: wire.RELAY, False: wire.BOARD}
        self._channels = {key: wire.Channel(connection_id, side) for key, side in sides.items()}
        self._sent = self.shown = None
        self._glyphs_owed, self._unacknowledged = 0, b""

    def on_message(self, kind: str, payload: Any, from_board: bool) -> None:
        self.changes += kind in _CHANGES
        if not from_board:
            self.last_heard = time.monotonic()
        match kind, payload:
            case "view", {"at": view_id}:
                self._sent = view_id
            case "shown", [view_id, *_]:
                self.shown = view_id
            case "need", list():
                self._glyphs_owed += sum(len(characters) for _, characters in payload)
            case "glyph", _:
                self._glyphs_owed -= 1

    def _read_line(self, line: bytes, from_board: bool) -> None:
        channel = self._channels[from_board]
        heard = channel.lines_heard
        message = channel.receive(line)
        channel.take_output()
        if channel.lines_heard == heard:
            return
        is_acknowledgement, number = line[1:2] == b"A", line[2:4]
        if from_board and not is_acknowledgement:
            self._unacknowledged = number
        elif is_acknowledgement and not from_board and number == self._unacknowledged:
            self._unacknowledged = b""
        if message:
            self.on_message(*message, from_board)
