"""Who is let in: one-time sign-in links, pairing codes, and the browsers that are known.

The relay never completes a pairing. It reports who used the code, and the command that the user
confirms it at writes the files.
"""

import asyncio
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from msgspec import Struct

from sidelight.concurrency import until_next
from sidelight.control.enrolment import digest_of
from sidelight.errors import UserError
from sidelight.frontends.web.browsers import Browser, add_browser, load_browsers
from sidelight.live.listeners import Listeners
from sidelight.live.store import FleetView

LINK_SECONDS = 600
CODE_SECONDS = 120
CODE_TRIES = 5  # in all, whoever makes them
_CODE_LENGTH = 8
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's base 32
_AS_TYPED = str.maketrans("OIL", "011", "- \t\r\n")
_LOOK_EVERY_SECONDS = 1.0


class Claim(Struct, frozen=True):
    """A browser that gave the right code, and waits to be confirmed."""

    browser: Browser
    digits: str  # shown at both ends
    replaces: str | None  # the id under which it was known until now


@dataclass
class Pairing:
    origin: str
    code: str = field(
        default_factory=lambda: "".join(secrets.choice(_ALPHABET) for _ in range(_CODE_LENGTH))
    )
    began: float = field(default_factory=time.monotonic)
    tries: int = 0
    claim: Claim | None = None
    is_replaced: bool = False

    @property
    def problem(self) -> str | None:
        """Why its code is no longer taken."""
        if self.is_replaced:
            return "Another pairing was started."
        if self.claim:
            return None
        if self.tries >= CODE_TRIES:
            return f"A wrong code was tried {CODE_TRIES} times."
        return "The code has expired." if time.monotonic() > self.began + CODE_SECONDS else None


class Admission:
    def __init__(self, view: FleetView) -> None:
        self.changes = Listeners[[]]()  # to the known browsers
        self._view = view
        self._browsers: dict[str, Browser] = {}  # by digest
        self._links: dict[str, float] = {}  # when each expires, by digest
        self._pairing: Pairing | None = None
        self._reloading = asyncio.Lock()

    def find(self, token: str, origin: str) -> Browser | None:
        browser = self._browsers.get(digest_of(token))
        return browser if browser and browser.origin == origin else None

    def knows(self, browser: Browser) -> bool:
        return self._browsers.get(browser.digest) == browser

    def awaits_confirmation(self, token: str) -> bool:
        claim = self._pairing and self._pairing.claim
        return bool(claim and claim.browser.digest == digest_of(token))

    def new_link_code(self) -> str:
        code, now = secrets.token_urlsafe(16), time.monotonic()
        self._links = {link: end for link, end in self._links.items() if end > now}
        self._links[digest_of(code)] = now + LINK_SECONDS
        return code

    def spend_link_code(self, code: str) -> bool:
        return self._links.pop(digest_of(code), 0) > time.monotonic()

    async def sign_in(self, browser: Browser) -> None:
        await asyncio.to_thread(add_browser, browser)
        await self.reload()

    @contextmanager
    def pairing(self, origin: str) -> Iterator[Pairing]:
        """One at a time, so that more codes never mean more guesses."""
        if self._pairing:
            self._pairing.is_replaced = True
        pairing = self._pairing = Pairing(origin)
        try:
            yield pairing
        finally:
            if self._pairing is pairing:
                self._pairing = None

    def claim(self, typed: str, browser: Browser, replaces: Browser | None) -> Claim | None:
        pairing = self._pairing
        if not pairing or pairing.claim or pairing.problem or pairing.origin != browser.origin:
            return None
        pairing.tries += 1
        code = typed.upper().translate(_AS_TYPED)
        if secrets.compare_digest(digest_of(code), digest_of(pairing.code)):
            digits = f"{secrets.randbelow(1000):03} {secrets.randbelow(1000):03}"
            pairing.claim = Claim(browser, digits, replaces.id if replaces else None)
        return pairing.claim

    async def reload(self) -> None:
        async with self._reloading:
            try:
                browsers, problem = await asyncio.to_thread(load_browsers), None
            except UserError:
                browsers, problem = [], "browsers.json has an error"
            self._view.warn("browsers", problem)
            before, self._browsers = self._browsers, {it.digest: it for it in browsers}
            if self._browsers != before:
                self.changes.tell()

    async def follow_file(self) -> None:
        while True:
            await asyncio.sleep(until_next(_LOOK_EVERY_SECONDS))
            await self.reload()
