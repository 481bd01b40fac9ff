"""The terminal view while the fleet, the settings and the relay change under it."""

import asyncio
from unittest.mock import patch

import pytest

from sidelight.settings.store import update_settings
from sidelight_sim.scenes.stage import HAIKU, NOW, Stage
from tests.support.in_process import soon
from tests.support.watching import relay_with, viewing

pytestmark = pytest.mark.slow


def working(project="shop"):
    main = Stage().session(project, 0)
    main.prompt("Tidy up")
    return main


async def test_steps_are_followed_until_the_user_scrolls_back():
    async with relay_with() as relay, viewing() as viewer:
        main = working()

        def say(numbers):
            for number in numbers:
                main.say(f"Reply {number}.")
            relay.store.changed()

        say(range(80))
        await viewer.sees("Reply 79.")
        await viewer.press("enter", "enter", "pageup", "pageup", "pageup")
        await viewer.sees("Reply 30.", without=["Reply 79."])
        place = viewer.text.index("Reply 30.")
        say(range(80, 90))
        await soon(lambda: len(viewer.app.browser.detail.rows) == 91)
        assert viewer.text.index("Reply 30.") == place
        await viewer.press("end")
        say([90])
        await viewer.sees("Reply 90.", without=["Reply 30."])


async def test_new_subagents_are_followed_only_when_asked():
    async with relay_with() as relay:
        main = working()
        async with viewing() as viewer:
            main.spawn("Explore", "Look around", HAIKU).say("The first speaks.")
            relay.store.changed()
            await viewer.sees("Explore #1  Look around", without=["Explore #1 ─"])
            await viewer.press("a")
            main.spawn("Plan", "Think", HAIKU).say("The second speaks.")
            relay.store.changed()
            await viewer.sees("Plan #2 ─", "The second speaks.", "a unfollow")


async def test_the_open_session_stays_open_when_another_needs_you():
    async with relay_with() as relay, viewing() as viewer:
        stage = Stage()
        stage.session("blog", 0).prompt("Add a feed")
        relay.store.changed()
        await viewer.sees("Add a feed")
        await viewer.press("enter")
        stage.session("shop", 0).ask("Bash", command="make")
        relay.store.changed()
        await viewer.sees("1 needs you", "Run make?", "Add a feed", without=["to answer"])


@pytest.mark.parametrize("sound", [True, False])
async def test_the_bell_rings_for_a_request_and_for_nothing_else(sound):
    update_settings({("notices", "sound"): sound})
    async with relay_with() as relay:
        main, rings = working(), []
        async with viewing() as viewer:
            viewer.app.bell = lambda: rings.append(True)
            await soon(lambda: viewer.app.notices.is_current)
            main.finish("Tidy.")
            with patch("time.time", lambda: NOW + 4):  # a notice waits a moment
                relay.store.changed()
                await viewer.sees("shop done")
            assert not rings
            main.until(-5).prompt("Build it")
            main.ask("Bash", command="make")
            with patch("time.time", lambda: NOW + 10):
                relay.store.changed()
                await viewer.sees("shop needs you")
            assert rings == [True] * sound


async def test_it_says_when_the_relay_is_lost_and_finds_the_next():
    async with viewing() as viewer:
        await viewer.sees("No relay", "Trying again")
        async with relay_with("two"):
            await viewer.sees("shop-api", "1 needs you")
            await viewer.press("down", "enter", "3")
            await viewer.sees("Explore #3 ─")
            amber = viewer.fill_of("Run npm")
        await viewer.sees("Relay lost since", "shop-api", without=["1 needs you"])
        assert viewer.fill_of("Run npm") != amber
        await viewer.press("m")
        await viewer.sees("The relay is not running.")
        async with relay_with("two"):
            await viewer.sees("1 needs you", "Explore #3 ─", without=["Relay lost"])
            assert viewer.fill_of("Run npm") == amber


async def test_privacy_clears_what_is_on_the_screen_and_what_can_be_opened_or_searched():
    secrets = ["npm", "src/", "callers", "RSS", "Migrate", "loadConfig", "config loader", "/home"]
    async with relay_with("design") as relay, viewing((160, 70)) as viewer:
        await viewer.press("down", "down", "enter", "enter", "up")
        await viewer.sees("npm test", "Find callers", "loadConfig")
        await asyncio.to_thread(update_settings, {("privacy",): True})
        await relay.store.reload_settings()
        await viewer.sees("infra", "Hidden by the privacy setting", without=secrets)
        tour = "home enter escape escape 2 enter n escape down down enter enter c"
        for key in tour.split():
            await viewer.press(key)
            assert not [it for it in secrets if it in viewer.text + viewer.app.clipboard]
        await viewer.press(*["escape"] * 4)
        await viewer.type("/rss")
        await viewer.sees("No session matches")


async def test_agents_text_stays_text():
    markup = "[b]x[/b] [@click=app.quit]y[/] [/"
    text = f"{markup} \x1b]52;c;eA==\x07\x1b[2J\x9b31m\u202e\r\x08end"
    async with relay_with() as relay, viewing((200, 60)) as viewer:
        main = Stage().session(text, 0, text, branch=text, title=text)
        main.prompt(text)
        main.say(text)
        main.call(text, text, command=text)
        main.spawn(text, text, text).fail("refusal", text, category=text, request_ids=(text,))
        main.ask("Bash", command=text, description=text)
        relay.store.changed()
        await viewer.sees("1 needs you", "to answer")
        tour = "enter enter c escape 0 enter up enter c escape home enter c"
        for key in tour.split():
            await viewer.press(key)
            assert markup in viewer.text
            assert (viewer.text + viewer.app.clipboard).replace("\n", "").isprintable()
            styles = [segment.style for strip in viewer.strips for segment in strip]
            assert not any(style.link or "@click" in style.meta for style in styles if style)
