"""The board's end of docs/reference/protocol.md's secure channel. Owns no radio and no clock."""

import os
from binascii import a2b_base64, b2a_base64
from hashlib import sha256

from cryptolib import aes

LONGEST_LINE = 412
_VERSION = b"\x01"
_CBC = 2
_FRAME_BYTES = 255


def hmac_key(key: bytes) -> "tuple[bytes, bytes]":
    """A key of at most 64 bytes, padded once, since this is the slow part."""
    key += bytes(64 - len(key))
    return bytes([byte ^ 0x36 for byte in key]), bytes([byte ^ 0x5C for byte in key])


def hmac(key: "tuple[bytes, bytes]", data: "bytes | memoryview") -> bytes:
    inner = sha256(key[0])
    inner.update(data)
    tag: bytes = sha256(key[1] + inner.digest()).digest()
    return tag


def hkdf(secret: bytes, salt: bytes, info: bytes, count: int) -> list[bytes]:
    """So many keys of 32 bytes."""
    key, blocks = hmac_key(hmac(hmac_key(salt), secret)), [b""]
    for number in range(count):
        blocks.append(hmac(key, blocks[-1] + info + bytes([number + 1])))
    return blocks[1:]


class Cipher:
    """The keys of one connection. Whatever is refused raises ValueError."""

    def __init__(self, secret: bytes, greeting: bytes) -> None:
        theirs, ours = a2b_base64(greeting), _VERSION + os.urandom(16)
        if len(theirs) != len(ours) or theirs[:1] != _VERSION:
            raise ValueError
        keys = hkdf(secret, theirs + ours, b"sidelight", 4)
        self._their_key, self._their_mac = keys[0], hmac_key(keys[1])
        self._key, self._mac = keys[2], hmac_key(keys[3])
        self._sent = self._heard = 0
        self.greeting = b2a_base64(ours)

    def seal(self, data: bytes) -> bytes:
        lines = b"\n"  # which ends a frame that was cut short
        for start in range(0, len(data), _FRAME_BYTES):
            plain, iv = data[start : start + _FRAME_BYTES], os.urandom(16)
            padding = 16 - len(plain) % 16
            self._sent += 1
            frame = self._sent.to_bytes(4, "big") + iv
            frame += aes(self._key, _CBC, iv).encrypt(plain + bytes([padding]) * padding)
            lines += b2a_base64(frame + hmac(self._mac, frame))
        return lines

    def unseal(self, line: bytes) -> bytes:
        frame = memoryview(a2b_base64(line))  # each copy would need a gap in the heap
        frame, tag = frame[:-32], frame[-32:]
        number = int.from_bytes(frame[:4], "big")
        # Comparing hashes of the tags takes a time that says nothing of the right one.
        right = sha256(hmac(self._their_mac, frame)).digest() == sha256(tag).digest()
        if not right or number <= self._heard:
            raise ValueError
        self._heard = number
        plain: bytes = aes(self._their_key, _CBC, frame[4:20]).decrypt(frame[20:])
        return plain[: -plain[-1]]
