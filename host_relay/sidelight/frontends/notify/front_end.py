"""Passing each notice on to the receivers that the user has set up."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any

from sidelight.acts import SessionAction
from sidelight.content.notices import Toast, is_about_request, still_waits, toast
from sidelight.errors import UserError
from sidelight.fleet.model import State
from sidelight.fleet.notices import Notice
from sidelight.frontends.base import FrontEnd, Services
from sidelight.frontends.notify.command import notice_line, run_command
from sidelight.frontends.notify.desktop import Desktop, open_desktop
from sidelight.frontends.notify.push import push

log = logging.getLogger(__name__)

RECEIVER_SECONDS = 30.0
_MOST_UNDER_WAY = 16  # for each receiver; further notices are dropped


class NotifyFrontEnd(FrontEnd):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._view = services.view
        self._desktop: Desktop | None = None
        self._opening = asyncio.Lock()
        self._on_desktop: dict[str | None, Toast] = {}  # the newest, by session key
        self._under_way: Counter[str] = Counter()
        self._problems: dict[str, str] = {}  # by the setting that names the receiver

    async def run(self) -> None:
        async with asyncio.TaskGroup() as self._tasks:
            with self._services.notices.listening(self._hear):
                await asyncio.Future()

    def health(self) -> dict[str, object]:
        return {"notice_problems": self._problems}

    def _hear(self, notices: list[Notice]) -> None:
        settings, snapshot = self._view.settings.notices, self._view.snapshot()
        for name in [name for name in self._problems if not getattr(settings, name)]:
            self._report(name, None)
        for notice in notices:
            told = toast(snapshot, [notice])
            if settings.command:
                send = partial(run_command, settings.command, notice_line(told))
                self._start(self._deliver("command", send))
            if settings.desktop:
                self._start(self._show(told, is_about_request(notice)))
            if settings.ntfy and (is_about_request(notice) or settings.push == "all"):
                self._start(self._push(notice))

    def _start(self, work: Coroutine[Any, Any, object]) -> None:
        self._tasks.create_task(work)

    async def _show(self, told: Toast, is_request: bool) -> None:
        async def show() -> None:
            await (await self._opened_desktop()).show(told)

        self._on_desktop[told.key] = told
        await self._deliver("desktop", show)
        while is_request and told.key and self._desktop and self._on_desktop.get(told.key) is told:
            if not still_waits(self._view.snapshot(), told):
                await self._deliver("desktop", partial(self._desktop.withdraw, told.key))
                break
            await asyncio.sleep(1)
        if self._on_desktop.get(told.key) is told:
            del self._on_desktop[told.key]

    async def _opened_desktop(self) -> Desktop:
        loop = asyncio.get_running_loop()

        def on_click(key: str) -> None:
            loop.call_soon_threadsafe(self._go, key)

        async with self._opening:
            self._desktop = self._desktop or await asyncio.to_thread(open_desktop, on_click)
            return self._desktop

    def _go(self, key: str) -> None:
        self._start(self._visit(key))

    async def _visit(self, key: str) -> None:
        receipt = await self._services.actions.perform(SessionAction("go", key))
        if not receipt.taken:
            await self._show(Toast(state=State.UNKNOWN, text=receipt.text, at=time.time()), False)

    async def _push(self, notice: Notice) -> None:
        told, settings = toast(self._view.snapshot(privacy=True), [notice]), self._view.settings
        if is_about_request(notice) and not (notice.reminder or settings.away):
            # Someone at the computer answers before their phone need hear of it.
            await asyncio.sleep(settings.notices.push_after_seconds)
            if not (self._services.notices.are_on and still_waits(self._view.snapshot(), told)):
                return
        settings = self._view.settings
        if settings.notices.ntfy:
            page = settings.web.phone_origin and f"{settings.web.phone_origin}/#requests"
            await self._deliver("ntfy", partial(push, settings.notices.ntfy, told, page))

    async def _deliver(self, name: str, send: Callable[[], Awaitable[None]]) -> None:
        if self._under_way[name] >= _MOST_UNDER_WAY:
            self._report(name, "it cannot keep up")
            return
        self._under_way[name] += 1
        try:
            async with asyncio.timeout(RECEIVER_SECONDS):
                await send()
            self._report(name, None)
        except TimeoutError:
            self._report(name, f"it took over {RECEIVER_SECONDS:.0f} seconds")
        except (UserError, OSError) as error:
            self._report(name, getattr(error, "strerror", None) or str(error))
        except Exception as error:  # one receiver's fault must not cost the others their notices
            log.exception("notices.%s failed", name)
            self._report(name, type(error).__name__)
        finally:
            self._under_way[name] -= 1

    def _report(self, name: str, problem: str | None) -> None:
        text = problem and f"notices.{name}: {problem}"
        if text and text != self._problems.get(name):
            log.warning("%s", text)
        self._problems.pop(name, None)
        self._problems |= {name: text} if text else {}
        self._view.warn(f"notices.{name}", text)
