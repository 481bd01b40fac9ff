"""Standing in for the relay while the test card is up, from a thread, so that we can ask."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from statistics import median_low
from typing import Any

from sidelight.boards.tracebacks import NameRestorer
from sidelight.errors import UserError
from sidelight.frontends.board.connection import Connection, Hello, Silent, serve_connections
from sidelight.links.link import Link
from sidelight.links.serial_link import open_serial
from sidelight.relay.background import in_background
from sidelight.setup.flashing.calibration import Point
from sidelight.setup.terminal import printable

_OPEN_TRIES = 10
_SHOW_SECONDS = 45
_TOUCH_SECONDS = 60
_HEALTH_SECONDS = 5
_LIFT_SECONDS = 0.5
_LEAST_SAMPLES = 2
_LOOK_SECONDS = 0.02


class _Overheard:
    """A link that keeps the last of what it read, where a traceback would be."""

    def __init__(self, link: Link) -> None:
        self.name, self.simulated, self.write = link.name, link.simulated, link.write
        self._link = link
        self._heard = b""

    async def read(self) -> bytes:
        data = await self._link.read()
        self._heard = (self._heard + data)[-4096:]
        return data

    def traceback(self) -> str:
        text = printable(self._heard.decode(errors="replace"))
        _, mark, rest = text.rpartition("Traceback")
        lines = (mark + rest).splitlines() if mark else []
        ends = [number for number, line in enumerate(lines) if number and line[:1] != " "]
        return "\n".join(lines[: ends[0] + 1] if ends else lines)


class CardLink:
    hello: Hello

    def __init__(self, port: str, build: str) -> None:
        self._port, self._build = port, build
        self._health: dict[str, Any] | None = None
        self._wants_health = False
        self._link: _Overheard | None = None
        self._failure: BaseException | None = None
        # Each is replaced whole, which is all the locking that two threads need.
        self._wanted: tuple[dict[str, Any], dict[str, Any]] | None = None
        self._sent: object = None
        self._view_id = self._shown = 0
        self._touches: list[tuple[int, float, int, int]] = []

    def show(self, settings: dict[str, Any], cross: Point | None = None) -> None:
        """Return once the display shows the card under these settings."""
        view = {"shape": "card", **({"cross": list(cross)} if cross else {})}
        self._wanted = wanted = (dict(settings), view)
        if not self._wait(lambda: self._is_showing(wanted), _SHOW_SECONDS):
            raise self._trouble("The board does not show its test card.")

    def health(self) -> dict[str, Any]:
        """The board's figures now. Empty if its firmware is too old to be asked."""
        self._health, self._wants_health = None, True
        self._wait(lambda: self._health is not None, _HEALTH_SECONDS)
        return self._health or {}

    def touch(self) -> Point | None:
        """The middle reading of the next touch on the cross, or None if nobody comes."""

        def samples() -> list[tuple[int, float, int, int]]:
            return [touch for touch in self._touches if touch[0] == self._view_id]

        def lifted() -> bool:
            so_far = samples()
            enough = len(so_far) >= _LEAST_SAMPLES
            return enough and time.monotonic() - so_far[-1][1] > _LIFT_SECONDS

        if not self._wait(lifted, _TOUCH_SECONDS):
            return None
        _, _, xs, ys = zip(*samples(), strict=True)
        return median_low(xs), median_low(ys)

    async def serve(self, stop: asyncio.Event, ready: Callable[[Any], None]) -> None:
        async def talk(connection: Connection) -> None:
            self.hello, self._build = connection.hello, connection.hello.firmware.build
            ready(None)
            await self._talk(connection)

        try:
            async with AsyncExitStack() as stack:
                self._link = _Overheard(await self._open(stack))
                serving = asyncio.create_task(serve_connections(self._link, talk))
                serving.add_done_callback(lambda _: stop.set())
                await stop.wait()
                serving.cancel()
                with suppress(asyncio.CancelledError):
                    await serving
        except Silent as error:
            raise self._trouble("Sidelight is installed, but does not start.") from error
        except OSError as error:
            self._failure = self._trouble(f"The board on {self._port} was lost: {error}.")
            raise self._failure from error

    async def _open(self, stack: AsyncExitStack) -> Link:
        """The port has only just been closed, and may take a moment to be free."""
        for _ in range(_OPEN_TRIES):
            with suppress(OSError):
                return await stack.enter_async_context(open_serial(self._port))
            await asyncio.sleep(0.2)
        return await stack.enter_async_context(open_serial(self._port))

    def _is_showing(self, wanted: object) -> bool:
        return self._sent is wanted and self._shown == self._view_id

    async def _talk(self, connection: Connection) -> None:
        self._sent, beat_at = None, 0.0
        while True:
            if time.monotonic() >= beat_at:
                beat_at = time.monotonic() + 1
                words = [time.strftime("%H:%M"), time.strftime("%d %b").lstrip("0")]
                await connection.send("beat", [int(beat_at) % 86_400, 0, *words])
            if (wanted := self._wanted) and wanted is not self._sent:
                # A new rotation ends this connection, and the next one starts here again.
                await connection.send("settings", wanted[0])
                self._view_id, self._touches = 1 + secrets.randbelow(2**29), []
                await connection.send("view", {**wanted[1], "at": self._view_id})
                self._sent = wanted
            if self._wants_health:
                self._wants_health = False
                await connection.send("health", [])
            while connection.inbox:
                match connection.inbox.pop(0):
                    case "shown", [int(view_id), *_]:
                        self._shown = view_id
                    case "health", dict(figures):
                        self._health = figures
                    case "raw", [int(view_id), int(x), int(y), *_]:
                        self._touches.append((view_id, time.monotonic(), x, y))
            await asyncio.sleep(_LOOK_SECONDS)

    def _wait(self, condition: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not condition():
            if self._failure:
                raise self._failure
            if time.monotonic() > deadline:
                return False
            if self._link and self._link.traceback():
                time.sleep(0.5)  # for the rest of it
                raise self._trouble("Sidelight is installed, but crashed.")
            time.sleep(_LOOK_SECONDS)
        return True

    def _trouble(self, what: str) -> UserError:
        said = NameRestorer(self._build).restore(self._link.traceback()) if self._link else ""
        advice = "Check that this is the board you named, and run the same command again."
        return UserError("\n".join(filter(None, (what, said, advice))))


@contextmanager
def card_link(port: str, build: str = "") -> Iterator[CardLink]:
    """Enter once the board has said hello. `build` is what it should run, for its tracebacks."""
    link = CardLink(port, build)
    with in_background(link.serve):
        yield link
