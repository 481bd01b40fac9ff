"""The wire protocol of docs/reference/protocol.md, for both ends. Owns no port and no clock."""

import json
from binascii import crc32

TYPE_CHECKING = False  # Boards have neither typing nor __future__.
if TYPE_CHECKING:
    from typing import Any

PROTOCOL = 1
RELAY = 0
BOARD = 1
# A chunk's line is 14 bytes longer, which leaves room for three acknowledgements beside it in
# the board's 259-byte input ring.
CHUNK_BYTES = 200
MESSAGE_BYTES = 8192
_ACKNOWLEDGE, _MORE, _END = b"AME"


class LineReader:
    """Bytes in, whole lines out."""

    def __init__(self, longest: int) -> None:
        self._longest = longest
        self._tail = b""

    def feed(self, data: bytes) -> list[bytes]:
        lines = (self._tail + data).split(b"\n")
        # One byte over the limit is enough to reject the line later.
        self._tail = lines.pop()[: self._longest + 1]
        return [line for line in lines if 0 < len(line) <= self._longest]


def hello_line(hello: "dict[str, Any]") -> bytes:
    return _seal(b"H" + _encode(hello), 0)


def read_hello(line: bytes) -> "Any":
    """The JSON of a hello, or None for any other line."""
    body = _unseal(line, 0)
    return _decode(body[1:]) if body.startswith(b"H") else None


class Channel:
    """Messages in order and exactly once, over a link that loses, garbles and repeats bytes.

    Checksums are seeded by the connection and the sender, so neither a line left over from an
    earlier connection nor our own line echoed by a REPL is ever taken.
    """

    def __init__(self, connection_id: int, side: int) -> None:
        self._seed = connection_id * 2 + side
        self._peer_seed = connection_id * 2 + 1 - side
        self._outbox: list[bytes] = []
        self._unacknowledged = b""
        self._expected = 0
        self._chunks: list[bytes] = []
        self._received = 0  # bytes, of the message that is coming
        self._output = b""
        self.lines_heard = 0
        self.chunks_acknowledged = 0

    @property
    def backlog(self) -> int:
        """How many messages the other end has yet to acknowledge in full."""
        return len(self._outbox)

    def send(self, kind: str, payload: object) -> None:
        message = kind.encode() + b" " + _encode(payload)
        if len(message) > MESSAGE_BYTES:
            raise ValueError(f"a {kind} message of {len(message)} bytes is too long")
        self._outbox.append(message)
        if not self._unacknowledged:
            self._send_chunk()

    def resend(self) -> None:
        self._output += self._unacknowledged

    def take_output(self) -> bytes:
        """What must be written to the link now."""
        output, self._output = self._output, b""
        return output

    def receive(self, line: bytes) -> "tuple[str, Any] | None":
        """Take one line, and return the message that it completes."""
        body = _unseal(line, self._peer_seed)
        try:
            number = int(body[1:3].decode(), 16)
        except ValueError:
            return None
        self.lines_heard += 1
        flag = body[0]
        if flag == _ACKNOWLEDGE:
            self._acknowledged(number)
        elif flag in (_MORE, _END):
            self._output += _seal(b"A" + body[1:3], self._seed)
            if number == self._expected:
                self._expected = (number + 1) & 0xFF
                return self._collect(body[3:], last=flag == _END)
        return None

    def _send_chunk(self) -> None:
        message = self._outbox[0]
        end = min(CHUNK_BYTES, len(message))
        while end < len(message) and message[end] & 0xC0 == 0x80:  # inside a character
            end -= 1
        self._outbox[0] = message[end:]
        flag = "M" if self._outbox[0] else "E"
        head = f"{flag}{self.chunks_acknowledged & 0xFF:02x}".encode()
        self._unacknowledged = _seal(head + message[:end], self._seed)
        self.resend()

    def _acknowledged(self, number: int) -> None:
        if not self._unacknowledged or number != self.chunks_acknowledged & 0xFF:
            return
        self._unacknowledged = b""
        self.chunks_acknowledged += 1
        if not self._outbox[0]:
            self._outbox.pop(0)
        if self._outbox:
            self._send_chunk()

    def _collect(self, chunk: bytes, last: bool) -> "tuple[str, Any] | None":
        # Joined only at the end, since a used heap seldom has two large gaps.
        self._received += len(chunk)
        chunks, fits = self._chunks, self._received <= MESSAGE_BYTES
        if fits and (chunk or not chunks):
            chunks.append(chunk)
        if not last:
            return None
        self._chunks, self._received = [], 0
        space = chunks[0].find(b" ") if fits else -1
        if space < 1:
            return None
        kind, chunks[0] = chunks[0][:space], chunks[0][space + 1 :]
        text = b"".join(chunks)
        chunks.clear()
        payload = _decode(text)
        return (kind.decode(), payload) if kind.isalpha() and payload is not None else None


def patched(view: "dict[str, Any]", patch: "dict[str, Any]") -> "dict[str, Any]":
    """A new view; the old one may still be on its way to the panel."""
    view = view.copy()
    for key, value in patch.items():
        if key == "-":
            for gone in value:
                del view[gone]
        elif "." in key:
            name, index = key.split(".")
            view[name] = list(view[name])
            view[name][int(index)] = value
        else:
            view[key] = value
    return view


def _seal(body: bytes, seed: int) -> bytes:
    # The leading newline ends whatever noise or cut line came before.
    return b"\n#" + body + _checksum(body, seed) + b"\n"


def _unseal(line: bytes, seed: int) -> bytes:
    line = line.rstrip(b"\r")
    body = line[1:-8]
    return body if line.startswith(b"#") and line[-8:] == _checksum(body, seed) else b""


def _checksum(body: bytes, seed: int) -> bytes:
    return f"{crc32(body, seed):08x}".encode()


def _encode(payload: object) -> bytes:
    # CPython would spend six bytes on each non-ASCII character; MicroPython has no such option.
    options: dict[str, Any] = {"ensure_ascii": False} if hasattr(json, "JSONEncoder") else {}
    text = json.dumps(payload, separators=(",", ":"), **options)
    # JSON leaves DEL alone, but a REPL would take it as a backspace over our "#".
    return text.replace("\x7f", "\\u007f").encode("utf-8", "replace")


def _decode(text: bytes) -> "Any":
    try:
        return json.loads(text.decode())
    except (ValueError, RuntimeError):  # the second is for nesting too deep
        return None
