"""The terminal view on a real relay, worked by keys and read as text."""

from contextlib import asynccontextmanager
from unittest.mock import patch

from sidelight.frontends.terminal.watch.app import WatchApp
from sidelight_sim.scenes import NOW, SCENES
from tests.support.in_process import relay_here, soon


class Viewer:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settled()

    async def type(self, text):
        await self.press(*text)

    def line_with(self, text):
        return next(strip.text for strip in self.strips if text in strip.text)

    def fill_of(self, text):
        segments = (segment for strip in self.strips for segment in strip)
        return next(it.style.bgcolor.name for it in segments if text in it.text)

    async def settled(self):
        browser = self.app.browser
        await soon(lambda: browser.lost or all(stream.is_current for stream in browser.streams))
        await self.pilot.pause(0)

    async def sees(self, *texts, without=()):
        def holds():
            text = self.text
            return all(it in text for it in texts) and not any(it in text for it in without)

        try:
            await soon(holds, 20)
        except TimeoutError:
            raise AssertionError(f"Wanted {texts} without {without} in\n{self.text}") from None


@asynccontextmanager
async def viewing(size=(130, 40), **options):
    async with WatchApp(**options).run_test(size=size) as pilot:
        viewer = Viewer(pilot)
        await soon(lambda: viewer.app.browser.deck or viewer.app.browser.lost)
        await viewer.settled()
        yield viewer


@asynccontextmanager
async def relay_with(scene="empty"):
    """A relay whose clock stands at the scenes' time. Any `Stage` plays in its fleet."""
    with patch("time.time", lambda: NOW):
        async with relay_here() as relay:
            store = relay.store

            def its_fleet(price):
                store.fleet.reprice(price)
                return store.fleet

            await soon(lambda: store.week)
            with patch("sidelight_sim.scenes.stage.Fleet", its_fleet):
                store.set_week(SCENES[scene]().week)
                yield relay
