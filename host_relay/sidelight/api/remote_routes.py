"""The routes that ask other machines."""

import asyncio
from datetime import date

from aiohttp import web

from sidelight.api.json_http import event_stream
from sidelight.remote.remotes import Remotes


def remote_routes(remotes: Remotes) -> list[web.RouteDef]:
    async def usage(request: web.Request) -> web.StreamResponse:
        """A stream, since a large history takes a while: null, then each machine's report."""
        try:
            since = date.fromisoformat(text) if (text := request.query.get("since")) else None
        except ValueError as error:
            raise web.HTTPBadRequest(text="since must be a date like 2026-12-25.") from error
        counted = remotes.counted()
        asking = asyncio.gather(*(remote.usage(since) for remote in counted.values()))

        def reports() -> object:
            return dict(zip(counted, asking.result(), strict=True)) if asking.done() else None

        try:
            return await event_stream(request, reports)
        finally:
            asking.cancel()

    return [web.get("/v1/remotes/usage", usage)]
