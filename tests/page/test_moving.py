"""Finding one's way about the page, and knowing when it is no longer live."""

import pytest
from playwright.sync_api import expect

from sidelight.settings.store import update_settings
from sidelight_sim.scenes import SCENES
from tests.page.test_views import sign_in
from tests.support import web
from tests.support.page_scenes import links, scene_relay, visit

pytestmark = [pytest.mark.slow, pytest.mark.needs(*web.NEEDS)]


def test_back_and_reload_keep_the_view_and_the_place_in_it(relay, page):
    relay.show(SCENES["crowd"]())
    sign_in(page)
    far_down = page.get_by_role("link", name="billing-170")
    far_down.wait_for()
    expect(far_down).not_to_be_in_viewport()
    far_down.scroll_into_view_if_needed()
    far_down.press("Enter")
    title = page.get_by_role("heading", name="billing-170")
    expect(title).to_be_visible()
    page.reload()
    expect(title).to_be_visible()
    page.go_back()
    expect(far_down).to_be_in_viewport()


def test_keys_alone_lead_down_to_an_agent_and_back(relay, page):
    relay.show(SCENES["design"]())
    sign_in(page)
    expect(page.locator("a.row")).to_have_count(4)
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("region", name="infra")).to_be_focused()
    for key in ("Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("region", name="Worker #1")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("region", name="infra")).to_be_focused()


def test_reading_follows_the_newest_step_until_one_scrolls_away(relay, page):
    def work(numbers):
        for number in numbers:
            given = {"command": f"make part{number}"}
            relay.hook("PreToolUse", tool_name="Bash", tool_input=given, tool_use_id=f"t{number}")
        return page.get_by_role("button", name=given["command"])

    relay.hook("UserPromptSubmit", prompt="Build it all")
    sign_in(page)
    visit(page, links(relay.store.fleet, "shop-api")["agent"])
    expect(work(range(30))).to_be_in_viewport()
    page.get_by_text("Build it all").scroll_into_view_if_needed()
    page.get_by_role("button", name="Latest").wait_for()
    newest = work([30])
    newest.wait_for()
    expect(page.get_by_text("Build it all")).to_be_in_viewport()
    page.get_by_role("button", name="Latest").click()
    expect(newest).to_be_in_viewport()


def test_rows_that_change_places_while_live_end_up_as_a_reload_shows_them(relay, page):
    sign_in(page)
    names = page.locator("a.row strong")
    for count, name in enumerate(("blog", "docs", "shop"), 1):
        relay.hook("UserPromptSubmit", session_id=name, cwd=f"/home/dev/{name}", prompt="Go")
        expect(names).to_have_count(count)
    first = names.first.inner_text()
    relay.hook("SessionEnd", session_id=first, cwd=f"/home/dev/{first}")
    expect(names.first).not_to_have_text(first)
    live = names.all_inner_texts()
    page.reload()
    expect(names).to_have_text(live)


def test_it_says_when_it_is_stale_and_recovers_by_itself(page):
    with scene_relay() as relay:
        relay.hook("UserPromptSubmit", prompt="Go")
        sign_in(page)
        expect(page).to_have_title("1 working · Sidelight")
        update_settings({("web", "port"): int(page.evaluate("location.port"))})
    expect(page.get_by_role("alert")).to_contain_text("Not live since")
    expect(page).to_have_title("Not live · Sidelight")
    with scene_relay() as relay:
        relay.hook("UserPromptSubmit", prompt="Go", session_id="s2", cwd="/home/dev/blog")
        expect(page.get_by_role("link", name="blog")).to_be_visible()
        expect(page.get_by_role("alert")).to_be_hidden()


def test_a_phone_that_wakes_trusts_no_stream_from_before_its_sleep(relay, page):
    sign_in(page)
    page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 600)
    with page.expect_request("**/api/stream"):
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    relay.hook("UserPromptSubmit", prompt="Go")
    expect(page).to_have_title("1 working · Sidelight")
