"""Real Claude Code, its hooks, the relay, the real commands and Chromium."""

import sys

import pytest

from sidelight.frontends.web.browsers import load_browsers
from tests.support import real_claude, web
from tests.support.relay import relay_process, sidelight, until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal"),
    pytest.mark.needs(*web.NEEDS),
]


def pair_a_phone(browser):
    """By a typed code. Chromium is told to accept the root, which other tests check."""
    page = browser.new_page(**web.PHONE, ignore_https_errors=True)
    with web.pairing("--private-root", "--host", web.HOST) as terminal:
        terminal.reply("Press Enter", "")
        origin, code = terminal.invitation()
        page.goto(origin)
        page.get_by_label("Pairing code").fill(code.lower())
        page.get_by_role("button", name="Pair").tap()
        web.confirm(page, terminal)
    return page


def enrol_a_desktop(browser):
    page = browser.new_page(**web.DESKTOP)
    page.goto(web.sign_in_link())
    until(load_browsers)
    web.pair(page, "--here")
    return page


def ready(page, name):
    button = page.get_by_role("button", name=name, exact=True, disabled=False)
    button.wait_for()
    return button


def hold_allow(page, is_phone):
    button = ready(page, "Hold to allow")
    if is_phone:
        box = button.bounding_box()
        finger = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        touch = page.context.new_cdp_session(page)
        touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
        page.get_by_text("Allow sent").first.wait_for()
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    else:
        button.hover()
        page.mouse.down()
        page.get_by_text("Allow sent").first.wait_for()
        page.mouse.up()


@pytest.mark.needs(*real_claude.NEEDS)
@pytest.mark.parametrize("let_in", [pair_a_phone, enrol_a_desktop])
def test_deny_stops_a_command_and_a_hold_lets_it_run(home, let_in):
    assert sidelight("hooks", "install", "--client", "claude", "--yes").returncode == 0
    web.turn_on_page()
    built, is_phone = home / "shop-api" / "built", let_in is pair_a_phone
    with relay_process() as relay, web.chromium() as browser:
        page = let_in(browser)
        page.get_by_text("Away").first.wait_for()  # only a device that can answer has the switch
        for allows in False, True:
            with real_claude.running_claude(home, "touch built", allowed=False) as client:
                ready(page, "Hold to allow").click()  # too short to count
                assert "touch built" in page.get_by_role("main").inner_text()
                if allows:
                    hold_allow(page, is_phone)
                else:
                    getattr(ready(page, "Deny"), "tap" if is_phone else "click")()
                until(lambda: "done" in relay.states().values())
                client.stdin.close()
                assert client.wait(60) == 0
            assert built.exists() == allows
            until(lambda: set(relay.states().values()) == {"ended"})
        assert page.context.cookies() == []
        assert len(load_browsers()) == 1
    # Headless, the client also refuses when it hears nothing, so see that it heard us.
    transcripts = (home / ".claude" / "projects").glob("*/*.jsonl")
    assert sorted("this in Sidelight" in it.read_text() for it in transcripts) == [False, True]


def test_a_phone_on_plain_http_watches_outlives_a_restart_and_is_cleared_when_forgotten():
    web.turn_on_page()
    with web.chromium() as browser:
        page = browser.new_page(**web.PHONE)
        with relay_process():
            web.pair(page, "--host", web.HOST, answers=None)
            page.get_by_text("privacy on").wait_for()
        with relay_process() as relay:
            relay.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make secret"})
            page.get_by_role("link").filter(has_text="shop-api").first.tap()
            page.get_by_role("main").get_by_text("hidden").first.wait_for()
            assert "secret" not in page.content()
            assert page.get_by_role("button", name="Deny").count() == 0
            assert sidelight("web", "forget", "--all").returncode == 0
            page.get_by_text("no longer paired").wait_for()
            assert "shop-api" not in page.content()
