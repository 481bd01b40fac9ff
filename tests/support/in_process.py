"""The whole relay on the test's own loop, so that a test can stand where a front end does."""

import asyncio
from contextlib import asynccontextmanager

from sidelight.api.published import only_relay
from sidelight.relay.app import Options, Relay
from sidelight.settings.store import load_settings


@asynccontextmanager
async def relay_here(**options):
    relay, stop = Relay(load_settings(), Options(**options)), asyncio.Event()
    with only_relay():
        running = asyncio.create_task(relay.run(stop, lambda port: None))
        try:
            await soon(lambda: running.done() or not relay.store.loading)
            yield relay
        finally:
            stop.set()
            await running


async def soon(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not (found := condition()):
            await asyncio.sleep(0.02)
    return found
