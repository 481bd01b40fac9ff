"""`cryptolib` for CPython, refusing what extmod/modcryptolib.c refuses."""

from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes

_ECB, _CBC = 1, 2


class aes:
    def __init__(self, key: bytes, mode: int, iv: bytes | None = None, /) -> None:
        if mode not in (_ECB, _CBC):
            raise ValueError("mode")
        if len(key) not in (16, 32):
            raise ValueError("key")
        if (mode == _CBC or iv is not None) and len(iv or b"") != 16:
            raise ValueError("IV")
        self._cipher = Cipher(
            algorithms.AES(key), modes.CBC(iv) if iv and mode == _CBC else modes.ECB()
        )
        self._work: tuple[bool, CipherContext] | None = None

    def encrypt(self, data: bytes) -> bytes:
        return self._process(data, encrypting=True)

    def decrypt(self, data: bytes) -> bytes:
        return self._process(data, encrypting=False)

    def _process(self, data: bytes, encrypting: bool) -> bytes:
        if len(data) % 16:
            raise ValueError("blksize % 16")
        if not self._work:
            start = self._cipher.encryptor if encrypting else self._cipher.decryptor
            self._work = (encrypting, start())
        if self._work[0] != encrypting:
            raise ValueError("can't encrypt & decrypt")
        return self._work[1].update(data)
