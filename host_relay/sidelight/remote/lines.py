"""Messages as numbered lines, among whatever else a login shell prints. Does no I/O."""

from collections.abc import Iterator
from typing import Any, Generic, TypeVar, get_args

import msgspec

from sidelight.errors import UserError
from sidelight.fleet.encoding import encoded

M = TypeVar("M")

LONGEST_LINE = 32 * 1024 * 1024
MOST_RUBBISH = 10_000  # lines in a row
_START = b'{"n":'


class BrokenFeed(UserError):
    """The conversation cannot go on, though a new one may work."""


class LineWriter:
    def __init__(self) -> None:
        self._written = 0

    def line(self, message: msgspec.Struct) -> bytes:
        body = encoded(message)
        self._written += 1
        # A banner may have left its last line open.
        return b"%s%s%d,%s\n" % (b"\n" * (self._written == 1), _START, self._written, body[1:])


class _Envelope(msgspec.Struct):
    n: int
    type: str


class LineReader(Generic[M]):
    def __init__(self, kinds: Any) -> None:
        """`kinds` is the union M."""
        self.skipped = 0
        self.last_skipped = b""
        self._decoder: msgspec.json.Decoder[M] = msgspec.json.Decoder(kinds)
        self._known = {kind.__struct_config__.tag for kind in get_args(kinds)}
        self._tail = bytearray()
        self._read = self._skipped_in_a_row = 0

    @property
    def is_within_message(self) -> bool:
        return self._tail.startswith(_START)

    def feed(self, chunk: bytes) -> Iterator[M]:
        """Raises BrokenFeed rather than go on without a message, as each builds on the last."""
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._extend(end)
            line, self._tail = bytes(self._tail).strip(), bytearray()
            if line and (message := self._understand(line)) is not None:
                yield message
        self._extend(rest)

    def _extend(self, part: bytes) -> None:
        if len(self._tail) + len(part) > LONGEST_LINE:
            raise BrokenFeed(f"It wrote a line of over {LONGEST_LINE // 2**20} MB.")
        self._tail += part

    def _understand(self, line: bytes) -> M | None:
        try:
            envelope = msgspec.json.decode(line, type=_Envelope)
        except (msgspec.DecodeError, ValueError, RecursionError):
            self._skip(line)
            return None
        self._read, self._skipped_in_a_row = self._read + 1, 0
        if envelope.n != self._read:
            raise BrokenFeed("A line was lost. Does anything else write to the command's output?")
        try:
            return self._decoder.decode(line) if envelope.type in self._known else None
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise BrokenFeed(
                f"A message cannot be understood ({error}). Use one version on both machines."
            ) from error

    def _skip(self, line: bytes) -> None:
        self.skipped += 1
        self._skipped_in_a_row += 1
        if text := line[:600].replace(b"\0", b"").strip():  # wsl.exe complains in UTF-16
            self.last_skipped = text
        if self._skipped_in_a_row > MOST_RUBBISH:
            raise BrokenFeed(f"It wrote {MOST_RUBBISH:,} lines that are not a feed's.")
