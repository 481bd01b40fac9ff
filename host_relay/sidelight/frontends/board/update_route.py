"""The route by which `flash` talks to a display's updater, one step at a time.

The files and the plan stay with `flash`, which may be newer than this relay.
"""

import asyncio
import secrets
import time
from typing import Any

import msgspec
from aiohttp import web

from sidelight.api.json_http import json_body, json_response
from sidelight.frontends.board.display import Display
from sidelight.frontends.board.manager import DisplayManager
from sidelight.frontends.board.screens.page import Page, Route

_ANSWER_SECONDS = 10.0
_LOOK_SECONDS = 0.1
_LONGEST_STEP_BYTES = 4096
_COVER_SECONDS = 5.0
# A full screen would leave the updater too little heap.
_UPDATING = Page(
    view={"shape": "notice", "state": None, "title": "Updating", "lines": ["Keep it powered."]},
    route=Route("updating"),
)


class Step(msgspec.Struct):
    display: str  # its id
    step: list[str | int]
    cover: bool = False


def update_route(manager: DisplayManager) -> web.RouteDef:
    async def carry(request: web.Request) -> web.Response:
        """Null if the display is away or does not answer."""
        body = await json_body(request, Step)
        if len(msgspec.json.encode(body)) > _LONGEST_STEP_BYTES:
            raise web.HTTPBadRequest(text=f"A step is at most {_LONGEST_STEP_BYTES} bytes.")
        # Only one that has drawn a view counts, so that an answer shows that its firmware works.
        found = [d for d in manager.displays if d.hello.id == body.display and d.has_shown]
        if not found:
            return json_response(None)
        if found[-1].on_updated:
            raise web.HTTPConflict(text="Another `sidelight flash` is updating that display.")
        return json_response(await _ask(manager, found[-1], body))

    return web.post("/v1/updates", carry)


async def _ask(manager: DisplayManager, display: Display, body: Step) -> dict[str, Any] | None:
    number, loop = secrets.randbelow(2**29), asyncio.get_running_loop()
    answer: asyncio.Future[dict[str, Any]] = loop.create_future()

    def hear(payload: list[Any]) -> None:
        if len(payload) >= 3 and payload[0] == number and not answer.done():
            answer.set_result({"hello": display.hello, "error": payload[1], "result": payload[2]})

    display.on_updated = hear
    try:
        if body.cover:
            display.cover = (_UPDATING, time.monotonic() + _COVER_SECONDS)
        display.post("update", [number, *body.step])
        deadline = loop.time() + _ANSWER_SECONDS
        while not answer.done() and display in manager.displays and loop.time() < deadline:
            await asyncio.wait([answer], timeout=_LOOK_SECONDS)
        return answer.result() if answer.done() else None
    finally:
        display.on_updated = None
