"""Running each part as a task of its own, and running it again if it fails."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from sidelight.errors import UserError
from sidelight.live.store import FleetStore

log = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 60.0
_HEALTHY_SECONDS = 5.0  # after which a part's warning is withdrawn


class Supervisor:
    def __init__(self, store: FleetStore) -> None:
        self.problems: dict[str, str] = {}  # by part, while it is failing
        self._store = store
        self._tasks: list[asyncio.Task[None]] = []

    def start(self, name: str, run: Callable[[], Awaitable[None]]) -> None:
        self._tasks.append(asyncio.create_task(self._keep_running(name, run), name=name))

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _keep_running(self, name: str, run: Callable[[], Awaitable[None]]) -> None:
        pause = FIRST_PAUSE_SECONDS
        while True:
            began = time.monotonic()
            recovery = asyncio.get_running_loop().call_later(_HEALTHY_SECONDS, self._note, name, "")
            try:
                await run()
                self._note(name, "")
                return
            except UserError as error:
                if self.problems.get(name) != str(error):
                    log.warning("The %s part has stopped. %s", name, error)
                self._note(name, str(error))
            except Exception:
                log.exception("The %s part failed, and will be started again", name)
                self._store.diagnostics.faults += 1
                self._note(name, "It failed. See the relay's log.")
            finally:
                recovery.cancel()
            if time.monotonic() - began > _LONGEST_PAUSE_SECONDS:
                pause = FIRST_PAUSE_SECONDS
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _note(self, name: str, problem: str) -> None:
        self.problems.pop(name, None)
        if problem:
            self.problems[name] = problem
        self._store.warn(f"part {name}", f"The {name} part has stopped" if problem else None)
