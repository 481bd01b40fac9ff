"""Moving about the terminal view, and acting from it, by keys."""

import random

import pytest

from sidelight.content.states import PALETTE
from sidelight.frontends.terminal.watch.app import WatchApp
from tests.support.commands import posix_only, stand_in
from tests.support.in_process import soon
from tests.support.watching import relay_with, viewing

pytestmark = pytest.mark.slow

TO_INFRA = ("down", "down", "enter")


async def test_enter_goes_from_a_session_to_an_agent_to_a_step_and_escape_comes_back():
    async with relay_with("design"), viewing() as viewer:
        await viewer.sees("1 needs you", "2 working · 1 done", "$10.71 today", "5h 62%")
        await viewer.press(*TO_INFRA)
        await viewer.sees("Opus 5.5 · xhigh", "Effort ▮▮▮▮▯", "Advisor 3 calls", "3/7")
        assert "Haiku 4.5" in viewer.line_with("Read nightly.ts")
        await viewer.press("enter", "home")
        await viewer.sees("› Move every service", "Read  README.md")
        await viewer.press(*["down"] * 5, "enter")
        await viewer.sees("failed · 8.2s", "npm test", "1 failing", without=["README.md"])
        await viewer.press("escape")
        assert "▐" in viewer.line_with("✗ Bash  npm test")[40:48]
        await viewer.press("escape", "escape", "up")
        await viewer.sees("› Add an RSS feed", without=["Advisor", "esc back"])


async def test_a_diff_is_coloured_in_both_themes():
    async with relay_with("design"), viewing() as viewer:
        await viewer.press("down")
        for theme in (0, 1):
            await viewer.sees("-   const items = posts.map(toItem);", "+     .map(toItem);")
            assert viewer.fill_of("posts.map(toItem)") == PALETTE["removed"][theme]
            assert viewer.fill_of(".filter(hasTag") == PALETTE["added"][theme]
            await viewer.press("t")


async def test_a_workflow_opens_to_its_phases_and_their_agents():
    async with relay_with("design"), viewing() as viewer:
        await viewer.press("enter", "down", "down", "enter")
        await viewer.sees("Survey", "✓ ✓ ✓ ✓", "Apply", "✓ ▲ ▲", "Verify", "○ ○")
        await viewer.press("down", "enter")
        await viewer.sees("3 agents · 2 live", without=["Survey"])
        await viewer.press("enter")
        await viewer.sees("worker #5", "ALTER TABLE")


async def test_digits_pick_an_agent_and_two_make_one_number(monkeypatch):
    monkeypatch.setattr("sidelight.frontends.terminal.watch.app._DIGITS_SECONDS", 600)
    async with relay_with("crowd"), viewing() as viewer:
        await viewer.press("5")
        await viewer.sees("No agent has the number 5")
        await viewer.type("/mono")
        await viewer.press("enter", "3")
        await viewer.sees("Plan #3 ─")
        await viewer.press("7")
        await viewer.sees("auditor #37 ─")


async def test_filter_and_search_narrow_each_list():
    async with relay_with("design"), viewing() as viewer:
        await viewer.press("f")
        await viewer.sees("Live sessions", "blog", without=["docs-site"])
        await viewer.press("f", "f")
        await viewer.sees("Nothing has ended")
        await viewer.press("escape")
        await viewer.type("/quit")  # whose letters are keys too
        await viewer.sees("No session matches", "0 of 4", without=["q quit"])
        await viewer.press("escape")
        await viewer.type("/infra")
        await viewer.press("enter", "enter")
        await viewer.sees("1 of 4", without=["blog"])
        await viewer.type("/jobs")
        await viewer.sees("Read nightly.ts", without=["Probe the staging"])
        await viewer.press("escape", "0", "enter")
        await viewer.type("/loadconfig")
        await viewer.sees("Edit  src/gateway.ts", without=["npm test", "Three agents"])


async def test_reading_dismissing_and_muting_reach_the_fleet():
    async with relay_with("design") as relay, viewing() as viewer:
        docs = next(it for it in relay.store.fleet.sessions.values() if it.project == "docs-site")
        await viewer.press("d")
        await viewer.sees("A live session stays on the deck")
        await viewer.press("end")
        assert docs.unread
        await viewer.press("enter", "m")
        await viewer.sees("m unmute")
        assert docs.muted and not docs.unread
        await viewer.press("d")
        await viewer.sees("Dismissed", without=["docs-site", "esc back"])
        await viewer.press("f", "f", "f")
        await viewer.sees("docs-site", "d put back")
        await viewer.press("d")
        await soon(lambda: not docs.dismissed)


async def test_a_request_is_shown_whole_and_no_key_answers_it():
    async with relay_with("design") as relay, viewing() as viewer:
        shop = next(it for it in relay.store.fleet.sessions.values() if it.requests)
        await viewer.press("end", "n")
        await viewer.sees("Apply the orders migration", "--to 0042_order_totals", "to answer")
        await viewer.press("y", "enter", "a", "d", "g")
        await viewer.sees("Its process is not known.")
        assert len(shop.requests) == 2


@posix_only
async def test_a_refusals_facts_are_copied(tmp_path, monkeypatch):
    stand_in(tmp_path, "tmux", f"open({str(tmp_path / 'buffer')!r}, 'w').write(sys.stdin.read())")
    monkeypatch.setenv("PATH", str(tmp_path))
    async with relay_with("trouble"), viewing() as viewer:
        await viewer.press("down")
        await viewer.sees("c copy facts")
        await viewer.press("c")
        await viewer.sees("Sent 5 lines to the terminal's clipboard")
        facts = "refused · cyber\nDeclined\nclaude-opus-5-5\n2026-12-25 14:19:00 UTC\nreq_01"
        assert viewer.app.clipboard == facts
        monkeypatch.setenv("TMUX", "stand-in")
        await viewer.press("c")
        await viewer.sees("Copied 5 lines")
        assert (tmp_path / "buffer").read_text() == facts


async def test_the_legend_has_every_mark_and_every_letter_key():
    async with relay_with(), viewing((48, 36)) as viewer:
        await viewer.sees("Start an agent to see it here")
        await viewer.press("?")
        await viewer.sees("▲ needs you", "⊖ refused", "· ended", without=["…"])
        keys = {line.split()[0] for line in viewer.text.splitlines() if line.strip()}
        assert {it.key for it in WatchApp.BINDINGS if it.key.isalpha() and len(it.key) == 1} < keys
        await viewer.press("escape")
        await viewer.sees("Start an agent to see it here")


async def test_narrow_it_has_one_line_an_agent_and_keeps_its_place_when_widened():
    async with relay_with("design"), viewing((48, 36)) as viewer:
        await viewer.press(*TO_INFRA)
        await viewer.sees("Advisor", without=["docs-site"])
        lines = viewer.text.splitlines()
        first = lines.index(viewer.line_with("◐ Main"))
        assert [line[2] for line in lines[first : first + 5]] == list("01234")
        await viewer.press("3", "enter")
        await viewer.sees("Explore #3", "jobs/nightly.ts", without=["Advisor"])
        await viewer.pilot.resize_terminal(140, 40)
        await viewer.sees("docs-site", "Advisor", "Explore #3", "jobs/nightly.ts")


async def test_the_mouse_chooses_and_scrolls():
    async with relay_with("design"), viewing() as viewer:
        line = viewer.text.splitlines().index(viewer.line_with("◐ infra"))
        await viewer.pilot.click(offset=(8, line))
        await viewer.sees("Advisor", "Explore #4  Find", without=["Read  README.md"])
        for _ in range(20):
            viewer.app.browser.detail.on_mouse_scroll_up()
        await viewer.sees("Read  README.md", without=["Explore #4  Find"])


@pytest.mark.parametrize("scene", ["design", "trouble", "scripts", "empty"])
async def test_no_keys_and_no_size_break_it(scene):
    dice = random.Random(scene)
    moves = ["enter", "down", "escape"] * 3 + ["up", "end", "home", "pageup", "pagedown"]
    keys = [*moves, *"0139nfadm/?"]
    async with relay_with(scene), viewing() as viewer:
        for size in [(1, 1), (9, 5), (30, 10), (95, 24), (96, 8), (250, 70)]:
            await viewer.pilot.resize_terminal(*size)
            await viewer.press(*dice.choices(keys, k=8))
            assert {strip.cell_length for strip in viewer.strips} == {size[0]}
        await viewer.press(*["escape"] * 7)
        await viewer.sees("All sessions")
