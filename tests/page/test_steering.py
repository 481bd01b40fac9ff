"""What the page's buttons do, as the installed hooks hear it."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from sidelight.api import published
from sidelight.settings.store import update_settings
from sidelight.sources.hook_commands import Wiring, for_sh
from tests.relay.test_files import writer
from tests.support import answering, web
from tests.support.answering import asking
from tests.support.page_scenes import visit

pytestmark = [pytest.mark.slow, pytest.mark.needs(*web.NEEDS, *answering.NEEDS)]
expect.set_options(timeout=30_000)


@pytest.fixture(autouse=True)
def enrolled(relay, page):
    web.pair(page, "--here")
    page.get_by_role("switch", name="Away").wait_for()


def hold(page, verb):
    """By key, until it has acted."""
    button = page.get_by_role("button", name=f"Hold to {verb}", disabled=False)
    button.focus()
    page.keyboard.down("Space")
    page.get_by_role("button", name=f"Hold to {verb}").wait_for(state="detached")
    page.keyboard.up("Space")


def run_hook(kind, event, **fields):
    files = published.hook_file("claude"), published.hook_json("claude"), published.answers_dir()
    return subprocess.run(
        ["sh", "-c", for_sh(kind, Wiring(*files, windows=False))],
        input=json.dumps({"hook_event_name": event, "session_id": "s1", **fields}),
        env=os.environ | {"CLAUDE_CODE_ENTRYPOINT": "cli"},
        capture_output=True,
        text=True,
        timeout=60,
    )


def test_a_long_diff_is_read_through_before_it_can_be_allowed(page):
    content = "\n".join(f"line {number}" for number in range(120))
    with asking(tool_name="Write", tool_input={"file_path": "a.txt", "content": content}) as hook:
        page.get_by_role("button", name="Deny").wait_for()
        update_settings({("privacy",): True})
        page.get_by_text("Hidden: allow it in the terminal").wait_for()  # short, so all in view
        update_settings({("privacy",): False})
        read_on = page.get_by_role("button", name="Read on")
        read_on.wait_for()
        page.get_by_text("line 119").scroll_into_view_if_needed()  # a jump reads nothing
        visit(page, page.evaluate("location.hash"))
        assert read_on.is_visible()
        while read_on.is_visible():
            read_on.click()
            visit(page, page.evaluate("location.hash"))
        hold(page, "allow")
        assert hook.verdict() == "allow"


def test_a_rule_is_granted_and_own_words_answer_or_deny(page):
    rules = [{"toolName": "Bash", "ruleContent": "make test"}]
    rule = {"type": "addRules", "rules": rules, "behavior": "allow", "destination": "session"}
    with asking("make test", permission_suggestions=[rule]) as hook:
        page.get_by_role("button", name="More answers").click()
        page.get_by_role("button", name="Always allow (session)").click()
        hold(page, "always allow")
        assert hook.output()["updatedPermissions"] == [rule]
    question = {"question": "Which?", "options": [{"label": "Postgres"}, {"label": "Redis"}]}
    with asking(tool_name="AskUserQuestion", tool_input={"questions": [question]}) as hook:
        page.get_by_role("radio", name="Redis").check()
        page.get_by_role("textbox", name="Your own answer").fill("SQLite")
        hold(page, "send")
        assert hook.output()["updatedInput"]["answers"] == {"Which?": "SQLite"}
    with asking("rm -r build") as hook:
        page.get_by_role("button", name="More answers").click()
        page.get_by_role("textbox", name="Reason").fill("Use make clean")
        page.get_by_role("button", name="Deny with this reason").click()
        assert hook.output()["message"].endswith("Use make clean")


def test_a_request_that_was_answered_elsewhere_gives_way_to_the_deck(relay, page):
    with asking("make test"):
        page.get_by_role("button", name="Deny").wait_for()
        relay.hook("Stop")
    expect(page.get_by_role("list", name="Sessions")).to_be_visible()


def test_a_session_is_stopped_and_then_prompted(relay, page, home):
    tool = {"tool_name": "Bash", "tool_use_id": "t1"}
    relay.hook("UserPromptSubmit", prompt="Go")
    run_hook("check", "PostToolUse", **tool)
    page.get_by_role("link", name="shop-api").click()
    page.get_by_role("button", name="Stop").click()
    hold(page, "stop")
    assert json.loads(run_hook("check", "PreToolUse", **tool).stdout)["continue"] is False

    writer(home / ".claude").register("idle", entrypoint="cli")
    with ThreadPoolExecutor() as pool:
        woken = pool.submit(run_hook, "wake", "Stop")
        page.get_by_role("button", name="Send a prompt").click()
        page.get_by_role("textbox", name="Prompt").fill("Now the tests")
        hold(page, "send")
        assert woken.result().stderr.splitlines()[-1] == "Now the tests"
