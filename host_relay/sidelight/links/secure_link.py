"""The relay's end of the secure channel of docs/reference/protocol.md."""

import asyncio
import secrets
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.algorithms import AES
from cryptography.hazmat.primitives.ciphers.modes import CBC
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.padding import PKCS7

from sidelight.links.link import Link
from sidelight_fw.wire import LineReader

LONGEST_LINE = 412
_VERSION = b"\x01"
_FRAME_BYTES = 255
_HANDSHAKE_SECONDS = 4.0
_SILENCE_SECONDS = 6.0  # a board acknowledges a beat each second


class Refused(ValueError):
    """A frame that is forged, damaged or not the newest."""


class WrongKey(OSError):
    """Whoever answered did not prove the key."""


class Direction:
    """The keys and the count of the frames that one end sends."""

    def __init__(self, keys: bytes) -> None:
        self._cipher, self._mac = AES(keys[:32]), HMAC(keys[32:], SHA256())
        self._count = 0

    def seal(self, data: bytes) -> bytes:
        lines = b"\n"  # which ends a frame that was cut short
        for start in range(0, len(data), _FRAME_BYTES):
            self._count += 1
            iv, padder = secrets.token_bytes(16), PKCS7(128).padder()
            plain = padder.update(data[start : start + _FRAME_BYTES]) + padder.finalize()
            ciphertext = Cipher(self._cipher, CBC(iv)).encryptor().update(plain)
            frame = self._count.to_bytes(4) + iv + ciphertext
            lines += b64encode(frame + self._signed(frame).finalize()) + b"\n"
        return lines

    def unseal(self, line: bytes) -> bytes:
        try:
            whole = b64decode(line, validate=True)
            frame, tag = whole[:-32], whole[-32:]
            self._signed(frame).verify(tag)
        except (ValueError, InvalidSignature) as error:
            raise Refused from error
        if (number := int.from_bytes(frame[:4])) <= self._count:
            raise Refused
        self._count = number
        plain = Cipher(self._cipher, CBC(frame[4:20])).decryptor().update(frame[20:])
        unpadder = PKCS7(128).unpadder()
        return unpadder.update(plain) + unpadder.finalize()

    def _signed(self, frame: bytes) -> HMAC:
        mac = self._mac.copy()
        mac.update(frame)
        return mac


def new_greeting() -> bytes:
    return b64encode(_VERSION + secrets.token_bytes(16))


def directions(key: bytes, relays: bytes, boards: bytes) -> tuple[Direction, Direction]:
    """To the board and from it, given the two greetings."""
    salt = b64decode(relays) + b64decode(boards)
    keys = HKDF(SHA256(), 128, salt, b"sidelight").derive(key)
    return Direction(keys[:64]), Direction(keys[64:])


class SecureLink:
    """A link inside another, which anyone may be able to read and write."""

    def __init__(self, carrier: Link) -> None:
        self.name, self.simulated = carrier.name, carrier.simulated
        self._carrier = carrier
        self._reader = LineReader(LONGEST_LINE)
        self._lines: deque[bytes] = deque()
        self._writing = asyncio.Lock()

    async def shake_hands(self, key: bytes) -> None:
        greeting = new_greeting()
        async with deadline(_HANDSHAKE_SECONDS, "it does not answer"):
            await self._carrier.write(greeting + b"\n")
            try:
                self._out, self._in = directions(key, greeting, await self._next_line())
                self._in.unseal(await self._next_line())
            except ValueError as error:
                raise WrongKey("it has another key; pair it again") from error
            await self.write(b"\n")

    async def read(self) -> bytes:
        async with deadline(_SILENCE_SECONDS, "it has fallen silent"):
            while True:
                with suppress(Refused):  # the wire protocol sends its content again
                    return self._in.unseal(await self._next_line())

    async def write(self, data: bytes) -> None:
        async with deadline(_SILENCE_SECONDS, "it takes no data"), self._writing:
            await self._carrier.write(self._out.seal(data))

    async def _next_line(self) -> bytes:
        while not self._lines:
            await asyncio.sleep(0)  # a flood of rubbish must not starve the deadline
            self._lines.extend(self._reader.feed(await self._carrier.read()))
        return self._lines.popleft()


@asynccontextmanager
async def deadline(seconds: float, complaint: str) -> AsyncIterator[None]:
    """Like `asyncio.timeout`, with words for the user."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError as error:
        raise TimeoutError(str(error) or complaint) from error
