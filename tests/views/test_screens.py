"""What each screen behind the deck says."""

import json
from datetime import timedelta, timezone

import pytest
from msgspec.structs import replace

from sidelight.fleet import events as ev
from sidelight.fleet.model import Text
from sidelight.frontends.board.patch import difference
from sidelight.frontends.board.screens.page import Route
from sidelight.frontends.marks import state_index
from sidelight_layouts.plans.flow import Plan
from sidelight_sim.scenes import NOW
from sidelight_sim.scenes.stage import HAIKU, HOUR, MINUTE, Stage
from tests.support.drawing import panel_named, texts
from tests.support.glass import CYD, PANELS, PAPER, Glass, context, strings_in

SCREENS = ("flow", "agents", "workflow", "agent", "call", "timeline", "usage", "today")


def staged(panel=CYD, ago=HOUR, **changes):
    """A live context with one session, and its main agent to act in it."""
    stage = Stage()
    main = stage.session("api", ago)
    main.prompt("Fix it")
    return main, context("empty", panel, sessions=stage.fleet.sessions, **changes)


def rows_of(*views):
    return [row for view in views for row in view["rows"] if row and len(row) > 2]


def test_the_flow_says_what_its_design_does():
    flow = Glass(context("design"), "flow")
    view = flow.view
    assert (view["title"], view["info"]) == ("infra", "$6.10 · 12m · context 48%")
    assert (view["main"][2:4], view["effort"]) == (["Opus 5.5", "waiting on 3 agents"], 4)
    assert view["bars"][0][:2] == ["To-dos 3/7", 42]
    assert view["advisor"][2:5] == ["Advisor", "3 calls", "2m ago"]
    assert [card[2:5] for card in view["cards"]] == [
        ["Explore ×3", "reading · 16 files", "Haiku · 356k"],
        ["Worker", "refused · cyber", "Sonnet · 48k"],
    ]
    assert view["dots"] == "oooofooooOooooOOOppp"


@pytest.mark.parametrize(("dot", "title"), [(9, "Worker #1"), (15, "infra"), (2, "infra")])
def test_a_tap_on_a_dot_leads_to_its_subagent_or_the_nearest_thing(dot, title):
    flow, plan = Glass(context("design"), "flow"), Plan(CYD, 2)
    flow.tap((plan.x + CYD.pad + dot * plan.pitch + 5, plan.strip_y + 12))
    assert (flow.page.route.screen, flow.view["title"]) == (
        "agents" if dot == 15 else "agent",
        title,
    )


@pytest.mark.parametrize("panel", PANELS)
def test_the_flow_leads_to_an_open_request_on_its_first_page(panel):
    flow = Glass(context("design", panel), "flow", "shop-api", panel)
    assert '"ask"' in json.dumps(flow.view)
    assert flow.page.links["ask"] == Route(
        "request", flow.session.key, item=flow.session.requests[0].id
    )


def test_context_is_in_tokens_when_the_window_is_unknown():
    main, ctx = staged()
    main.tell(ev.ContextFilled, 180_000)
    view = Glass(ctx, "flow").view
    assert (view["info"], view["bars"]) == ("1h · context 180k", [])


def test_the_tree_nests_and_survives_agents_that_name_each_other_as_parents():
    main, ctx = staged()
    first, second = main.spawn("A", "first", HAIKU), main.spawn("A", "second", HAIKU)
    inner = first.spawn("B", "inner", HAIKU)
    rows = rows_of(Glass(ctx, "agents").view)
    assert [(row[2], row[4]) for row in rows] == [
        (0, "Fix it"),
        (1, "first"),
        (2, "inner"),
        (1, "second"),
    ]
    for agent, parent in ((first, inner), (second, second)):
        agent.tell(ev.AgentSeen, agent.id, parent=parent.id)
    assert len(rows_of(Glass(ctx, "agents").view)) == 4


def test_a_type_card_lists_its_agents_with_their_tools():
    flow = Glass(context("design"), "flow")
    rows = rows_of(flow.tap(flow.view["cards"][0][0]).view)
    assert len(rows) == 3
    assert rows[0][4:] == ["Find callers in services/", "1m", "Read settings.ts", "16 tools · 142k"]


@pytest.mark.parametrize("panel", PANELS)
def test_a_hundred_agents_fit_unless_a_finger_needs_the_room(panel):
    pages = Glass(context("crowd", panel), "workflow", panel=panel).pages()
    assert sum(len(phase[4]) for view in pages for phase in view["phases"]) == 100
    assert len(pages) == (1 if 3 * panel.finger <= panel.area[3] else 2)


def test_a_workflow_that_was_abandoned_has_no_working_agents():
    ctx = context("crowd")
    workflow = Glass(ctx, "workflow", "monorepo")
    workflow.session.workflows["audit"].state = "abandoned"
    view = workflow.refresh().view
    assert view["info"] == "abandoned"
    assert str(state_index("working")) not in "".join(phase[4] for phase in view["phases"])


@pytest.mark.slow
@pytest.mark.parametrize("panel", [CYD, panel_named("round")])
def test_every_step_of_a_long_transcript_is_on_some_page(panel):
    agent = Glass(context("crowd", panel), "agent", "monorepo", panel)
    actions = {row[0] for row in rows_of(*agent.pages())}
    assert actions == {f"s{step.number}" for step in agent.session.main.steps}


def test_the_last_page_follows_and_earlier_pages_hold_still():
    main, ctx = staged()
    main.read(*(f"file{number}" for number in range(610)))
    following, reading = Glass(ctx, "agent"), Glass(ctx, "agent").tap("prev").tap("prev")
    route, before = following.page.route, reading.view["rows"]
    main.read(*"abcdefg")
    assert following.refresh().view["rows"][-1][6] == "g"
    assert following.page.route == route
    assert reading.refresh().view["rows"] == before
    assert "18 earlier steps not kept" in following.go(following.page.links["next"]).text


def test_a_finished_call_is_a_small_change():
    main, ctx = staged(frozen=False)
    call = main.call("Bash", "", "pending", command="npm test")
    agent = Glass(ctx, "agent")
    before = agent.view
    main.tell(ev.CallEnded, call, "ok")
    assert 0 < len(json.dumps(difference(before, agent.refresh().view), separators=",:")) <= 100


def test_an_edit_is_a_diff_and_cuts_are_marked():
    main, ctx = staged()
    path = "/home/dev/api/a.py"
    call = main.call("Edit", "", "pending", file_path=path, old_string="a\nb", new_string="a\nc")
    main.tell(ev.CallEnded, call, "failed", Text("\x1b[31mno", cut=1200))
    assert Glass(ctx, "call").view["text"] == [
        "ha.py", "c a", "--b", "++c", "!Failed · 1.0s", "cno", "n… 1,200 more characters not kept",
    ]  # fmt: skip


@pytest.mark.parametrize("panel", PANELS)
def test_paging_a_call_loses_no_character(panel):
    main, ctx = staged(panel)
    result = "\n".join(f"{number} 修复 {'word' * number}" for number in range(40))
    main.call("Bash", result, command="make")
    lines = [line for view in Glass(ctx, "call", panel=panel).pages() for line in view["text"]]
    shown = "".join(line[1:] for line in lines if line[0] == "c")
    assert shown.replace(" ", "") == "make" + "".join(result.split())


def test_a_refusal_gives_the_facts_for_a_ticket():
    why = Glass(context("trouble"), "agent", "scanner").tap("why")
    for fact in ("cyber", "claude-opus-5-5", "2026-12-25 14:19:00 UTC", "req_01"):
        assert fact in why.text


def test_the_timeline_is_newest_first_and_an_open_request_leads_to_it():
    timeline = Glass(context("design"), "timeline")
    assert timeline.page.links[timeline.view["rows"][0][0]].item
    times = [row[5] for row in rows_of(*timeline.pages())]
    assert times == sorted(times, reverse=True)
    assert len(times) == len(timeline.ctx.timeline)


def test_usage_gives_resets_ages_days_and_models():
    cards = Glass(context("design"), "usage").view["cards"]
    limits, costs = cards[:3], cards[3:]
    assert [[*card[1:3], *card[3][2:]] for card in limits] == [
        ["Claude 5h", "62%", "resets 16:00", "30s ago"],
        ["Claude 7d", "31%", "resets Mon", "30s ago"],
        ["Codex 5h", "12%", "resets 18:40", "3s ago"],
    ]
    assert "".join(day[0] for day in costs[0][3]) == "SSMTWTF"
    assert sum(float(row[1][1:]) for row in costs[1][3]) == pytest.approx(87.41, abs=0.02)
    assert costs[0][2] == "$87.41"


def test_a_limit_that_has_reset_is_not_shown():
    assert "Claude 5h" not in Glass(context("design", now=NOW + 2 * HOUR), "usage").text


def test_tasks_split_at_an_exit_and_after_fifteen_idle_minutes():
    main, ctx = staged(ago=5 * HOUR)
    main.wait_for_user("ls", 2 * MINUTE)
    for pause, prompt in ((14 * MINUTE, "and then"), (15 * MINUTE, "Second")):
        main.spend(len(prompt), 1.0)
        main.finish("Done")
        main.at += pause
        main.prompt(prompt)
    main.tell(ev.Exited)
    main.at += 5
    main.prompt("Third")
    main.fail("error", "Overloaded")
    summary, *rows = rows_of(Glass(ctx, "today").view)
    assert (summary[4], summary[6]) == ("3 tasks", "Agents waited 2m for you")
    assert [row[4:] for row in rows] == [
        ["Third", "<1m", "10:03 · api · failed", "$0.00"],
        ["Second", "<1m", "10:03 · api · exited", "$0.00"],
        ["Fix it", "16m", "09:32 · api", "$2.00"],
    ]


def test_today_is_the_local_day():
    ahead = timezone(timedelta(hours=11))  # 01:32, and the first two tasks ended before midnight
    assert "6 tasks" in Glass(context("design"), "today").text
    assert "4 tasks" in Glass(context("design", zone=ahead), "today").text


@pytest.mark.parametrize("screen", SCREENS)
def test_what_is_unknown_is_never_zero(screen):
    main, ctx = staged(week=None)
    main.spawn("Explore", "Look", HAIKU).read("a")
    text = Glass(ctx, screen).text
    assert "$0" not in text and " 0%" not in text and "· 0 " not in text + " "


def test_nothing_runs_on_a_machine_that_has_gone_silent():
    ctx = context("trouble", frozen=False)
    flow = Glass(ctx, "flow", "trainer")
    assert flow.view["main"][1:4:2] == [state_index("unknown"), "no news since 14:23"]
    assert "p" not in flow.view["dots"]
    for screen in ("agents", "agent"):
        assert rows_of(Glass(ctx, screen, "trainer").view)[-1][3] == state_index("unknown")


@pytest.mark.parametrize("screen", SCREENS[:5])
def test_what_has_gone_is_said_to_have(screen):
    ctx = context("design")
    assert Glass(context("empty"), screen).view["title"] == "No sessions"
    assert Glass(ctx, screen).refresh(sessions={}).view["title"] == "Session gone"
    if screen != "flow":
        assert Glass(ctx, screen, "infra", agent="x", item="x").view["shape"] == "notice"


def every_view(ctx):
    routes = [Route(screen, key) for screen in SCREENS for key in ctx.sessions]
    glass, seen = Glass(ctx, "usage"), set(routes)
    while routes:
        page = glass.go(routes.pop()).page
        yield page
        onward = [link for link in page.links.values() if isinstance(link, Route)]
        links = {link for link in onward if link.screen != "request"} - seen
        seen |= links
        routes += links


@pytest.mark.parametrize("scene", ["design", "two", "trouble"])
def test_privacy_hides_prompts_commands_and_paths_everywhere(scene):
    def leaks(ctx):
        views = [Glass(ctx, "deck").view, *(page.view for page in every_view(ctx))]
        text = " ".join(strings_in(views))
        secrets = ("npm", "src/", ".ts", "/home", "callers", "RSS", "Migrate", "Survey", "broken")
        secrets += ("Store order", "Move every")
        return {
            each for each in (*secrets, "checkout", "advisory", "rm -r", "train.py") if each in text
        }

    assert len(leaks(context(scene, PAPER))) >= 5
    assert not leaks(context(scene, PAPER, privacy=True)) | leaks(context(scene, privacy=True))


@pytest.mark.parametrize("screen", SCREENS)
def test_paper_is_not_refreshed_for_tools_or_time_but_is_for_a_request(screen):
    main, ctx = staged(PAPER, frozen=False)
    child = main.spawn("Explore", "Look", HAIKU)
    main.call("Bash", command="ls")
    glass = Glass(ctx, screen, panel=PAPER)
    before = glass.page
    main.read("a", "b")
    child.call("Bash", "", "pending", command="make")
    main.spend(10, 0.5)
    after = glass.refresh(now=NOW + 600).page
    assert (after.urgent, after.change_key) == (before.urgent, before.change_key)
    main.ask("Bash", command="rm x")
    assert glass.refresh().page.urgent != before.urgent


def test_paper_shows_clock_times_and_the_time_of_its_picture():
    frozen = Glass(context("design", PAPER), "usage")
    for page in every_view(context("design", PAPER, frozen=False)):
        assert page.view["shape"] == "notice" or page.view["info"].endswith("as of 14:32")
        assert " ago" not in json.dumps(page.view)
        assert page.view == frozen.go(page.route).view


def test_ages_are_left_to_the_board_to_tick():
    ctx = context("design", frozen=False)
    for screen in SCREENS:
        later = replace(ctx, now=NOW + 5)
        assert Glass(ctx, screen).view == Glass(later, screen).view


def test_today_pages_back_through_earlier_days_with_each_outcome():
    today = Glass(context("design"), "today")
    assert today.view["rows"][-1][0] == ["before", "Yesterday"]
    assert today.tap("before").view["title"] == "Yesterday"
    summary, *rows = rows_of(*today.pages())
    assert summary[4:6] == ["3 tasks", "$20.50"]
    assert [(row[3], row[6]) for row in rows[:2]] == [
        (state_index("done"), "shop-api · committed"),
        (state_index("failed"), "infra · tests failed"),
    ]
    assert today.tap("before").view["title"] == "Wed 23 Dec"
    assert "coupons" not in today.tap("after").refresh(privacy=True).text


@pytest.mark.parametrize("panel", PANELS)
def test_a_limit_that_will_not_last_says_when_it_runs_out(panel):
    ctx = context("design", panel)
    limits = [replace(ctx.limits[0], runs_out_at=NOW + 68 * MINUTE)]
    view = Glass(replace(ctx, limits=limits), "usage").view
    assert any("15:40" in text for text in texts(view, panel))


@pytest.mark.parametrize("panel", PANELS)
def test_released_firmware_gets_nothing_new_and_still_reaches_the_actions(panel):
    ctx = context("design", panel)
    ctx = replace(ctx, capacity={"layout": 1, "panel": ctx.capacity["panel"]})
    views = [Glass(ctx, screen).view for screen in ("deck", "flow", "request")]
    assert not {key for view in views for key in view} & {"dim", "long", "tint", "menu", "dense"}
    assert '"actions"' in json.dumps(Glass(ctx, "flow").pages())
