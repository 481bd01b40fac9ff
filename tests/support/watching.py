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
async def relay_with(scene):
    """Its fleet is a scene's, by name or from a stage, and its clock stands at that scene's time."""
    scene = SCENES[scene]() if isinstance(scene, str) else scene.scene()
    with patch("time.time", lambda: NOW):
        async with relay_here() as relay:
            await soon(lambda: relay.store.week)
            relay.store.fleet.sessions.update(scene.sessions)
            relay.store.fleet.limits.extend(scene.limits)
            relay.store.set_week(scene.week)
            yield relay
