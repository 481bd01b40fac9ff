"""The routes that ask other machines."""

import asyncio

import msgspec
from aiohttp import web

from sidelight.api.json_http import event_stream
from sidelight.remote.messages import UsageWanted
from sidelight.remote.remotes import Remotes


def remote_routes(remotes: Remotes) -> list[web.RouteDef]:
    async def usage(request: web.Request) -> web.StreamResponse:
        """A stream, since a large history takes a while: null, then each machine's report."""
        given = {key: request.query.get(key) or None for key in ("since", "until", "by")}
        try:
            wanted = msgspec.convert({"id": 0, **given}, UsageWanted)
        except msgspec.ValidationError as error:
            raise web.HTTPBadRequest(text=f"{error}. A date is like 2026-12-25.") from error
        counted = remotes.counted()
        asking = asyncio.gather(*(remote.usage(wanted) for remote in counted.values()))

        def reports() -> object:
            return dict(zip(counted, asking.result(), strict=True)) if asking.done() else None

        try:
            return await event_stream(request, reports)
        finally:
            asking.cancel()

    return [web.get("/v1/remotes/usage", usage)]
