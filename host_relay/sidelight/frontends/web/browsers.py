"""The browsers that may read the page. Only a hash of each one's token is stored.

Being listed here never lets a browser answer. That takes an enrolment of its key as well.
"""

import base64
import secrets
import time
from pathlib import Path

import msgspec

from sidelight.control.enrolment import digest_of
from sidelight.json_file import JsonFile
from sidelight.paths import settings_dir

VERSION = 1
KIND = "browser"  # of its enrolment
_MOST_SIGN_INS = 20  # the oldest go, since every private window leaves one behind

# The first that matches. Each of these browsers also claims to be those after it.
_BROWSERS = {
    "Edg": "Edge", "Firefox": "Firefox", "FxiOS": "Firefox", "Chrome": "Chrome",
    "CriOS": "Chrome", "Safari": "Safari",
}  # fmt: skip
_SYSTEMS = {
    "iPhone": "iPhone", "iPad": "iPad", "Android": "Android", "Windows": "Windows",
    "Macintosh": "Mac", "CrOS": "ChromeOS", "Linux": "Linux",
}  # fmt: skip


class Browser(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    name: str
    origin: str  # its token is good only here, so one overheard on plain http opens nothing else
    digest: str
    key: str | None = None  # the public half of its P-256 key, as base64 of the point
    is_phone: bool = False
    added_at: float

    def has_signed(self, message: bytes, signature: str) -> bool:
        """`signature` is WebCrypto's: base64 of r and s."""
        from cryptography.exceptions import InvalidSignature
        from cryptography.hazmat.primitives import hashes
        from cryptography.hazmat.primitives.asymmetric import ec, utils

        try:
            point, given = base64.b64decode(self.key or ""), base64.b64decode(signature)
            key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
            der = utils.encode_dss_signature(int.from_bytes(given[:32]), int.from_bytes(given[32:]))
            key.verify(der, message, ec.ECDSA(hashes.SHA256()))
        except (InvalidSignature, ValueError):
            return False
        return True


class _File(msgspec.Struct):
    version: int
    browsers: list[Browser] = []


def new_browser(
    user_agent: str, origin: str, key: str | None = None, is_phone: bool = False
) -> tuple[Browser, str]:
    """With its token. Its name is made of our own words, so a browser cannot choose it."""
    program = next((name for sign, name in _BROWSERS.items() if sign in user_agent), "Browser")
    system = next((f" on {name}" for sign, name in _SYSTEMS.items() if sign in user_agent), "")
    token = secrets.token_urlsafe(32)
    return Browser(
        id=secrets.token_hex(4),
        name=program + system,
        origin=origin,
        digest=digest_of(token),
        key=key,
        is_phone=is_phone,
        added_at=time.time(),
    ), token


def browsers_path() -> Path:
    return settings_dir() / "browsers.json"


_FILE = JsonFile(browsers_path, lambda: _File(VERSION), "pair each device again")


def load_browsers() -> list[Browser]:
    """Oldest first. Raises UserError if the file cannot be understood."""
    return _FILE.load().browsers


def add_browser(browser: Browser) -> None:
    with _FILE.editing() as stored:
        stored.browsers.append(browser)
        signed_in = [known for known in stored.browsers if not (known.key or known.is_phone)]
        for old in signed_in[:-_MOST_SIGN_INS]:
            stored.browsers.remove(old)


def remove_browser(id: str) -> None:
    with _FILE.editing() as stored:
        stored.browsers = [browser for browser in stored.browsers if browser.id != id]
