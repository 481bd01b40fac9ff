"""What the deck says, and how little a change to it costs."""

import json

import pytest

from sidelight.fleet import events as ev
from sidelight.fleet.model import Phase, WorkflowAgent
from sidelight.frontends.board.patch import difference
from sidelight.frontends.board.screens.page import Route
from sidelight.frontends.marks import state_index
from sidelight_fw import wire
from sidelight_layouts.panel import Panel
from sidelight_sim.scenes import NOW
from sidelight_sim.scenes.stage import HOUR, MINUTE, Stage
from sidelight_sim.still import Still, render
from tests.support.drawing import laid_out, local_with, panel_named, texts
from tests.support.glass import CYD, PANELS, PAPER, Glass, context

MATRIX = Panel(32, 8, 5, "matrix")


def deck_of(stage, panel=CYD, **changes):
    stage.fleet.tick(NOW)
    ctx = context("empty", panel, sessions=stage.fleet.sessions, **changes)
    return Glass(ctx, "deck", panel=panel)


def working(stage, project, **facts):
    main = stage.session(project, 5 * MINUTE, **facts)
    main.prompt(f"Work on {project}")
    return main


def names(*views):
    return [view[key][1] for view in views for key in view["rows"]]


def test_it_says_what_its_design_does():
    assert set(texts(Glass(context("design"), "deck").view, CYD)) == {
        "1 needs you", "2 working · 1 done",
        "shop-api", "Run npm run migrate…?", "0:42", "Claude · $3.42",
        "blog", "Edit src/feed.ts", "4m", "Codex · $0.88",
        "infra", "3 agents · reading", "12m", "Claude · $6.10",
        "docs-site", "Fixed the 4 broken links.", "2m ago", "Claude · $0.31",
        "5h 62%", "7d 31%", "$10.71",
    }  # fmt: skip


def test_rows_are_ordered_by_urgency_and_stay_put_within_it():
    stage = Stage()
    done, first, failed, second, asking = (working(stage, name) for name in "abcde")
    done.finish()
    failed.fail("error", "Overloaded")
    asking.ask("Bash", command="ls")
    second.read("x")
    first.read("x")
    assert names(deck_of(stage).view) == list("ecbda")


@pytest.mark.parametrize(("panel", "count"), [(CYD, 5), (PAPER, 8)])
def test_rows_tighten_before_they_page(panel, count):
    stage = Stage()
    for number in range(count):
        working(stage, f"app{number}")
    view = deck_of(stage, panel).view
    assert "page" not in view
    assert {f"app{number}" for number in range(count)} <= set(texts(view, panel))
    assert view["1"][2] in ("Thinking", "Work on app0")


@pytest.mark.parametrize("panel", PANELS)
def test_paging_reaches_every_session_once(panel):
    stage = Stage()
    for number in range(23):
        working(stage, f"app{number}")
    assert names(*deck_of(stage, panel).pages()) == [f"app{number}" for number in range(23)]


@pytest.mark.parametrize(
    ("choice", "shown"),
    [
        ("all", "asks failed refused works done ended"),
        ("live", "asks works"),
        ("idle", "done"),
        ("ended", "ended gone"),
        ("problems", "failed refused"),
    ],
)
def test_the_menu_filters_it(choice, shown):
    stage = Stage()
    working(stage, "asks").ask("Bash", command="ls")
    working(stage, "failed").fail("error", "Overloaded")
    working(stage, "refused").fail("refusal", "No")
    working(stage, "works")
    working(stage, "done").finish()
    working(stage, "ended").tell(ev.Exited)
    stage.session("gone", HOUR).tell(ev.Exited)
    assert names(*deck_of(stage).tap("menu").tap(choice).pages()) == shown.split()


def test_one_session_gets_larger_type_and_more_detail():
    def size_of_name(view):
        return next(s[7].size for s in laid_out(view, CYD)[0] if s[-1] == b"infra")

    alone, among_four = (Glass(context(scene), "deck").view for scene in ("one", "design"))
    assert size_of_name(alone) > size_of_name(among_four)
    assert {"To-dos", "3/7", "Context", "48%"} <= set(texts(alone, CYD))
    assert "Worker · refused · cyber" in texts(Glass(context("one", PAPER), "deck").view, PAPER)


@pytest.mark.parametrize("panel", PANELS)
@pytest.mark.parametrize("differ_by", ["name", "branch", "title", "nothing"])
def test_five_sessions_of_one_project_are_told_apart(panel, differ_by):
    stage = Stage()
    for number in range(5):
        facts = {differ_by: f"feature/a-very-long-shared-start-{number}"}
        facts.pop("nothing", None)
        working(stage, "customer-portal-frontend", **facts)
    views = deck_of(stage, panel).pages()
    assert len(set(names(*views))) == 5
    for view in views:
        assert set(names(view)) <= set(texts(view, panel))  # and the board cuts them no further


def test_a_session_has_the_same_name_behind_the_deck():
    stage = Stage()
    for branch in ("cart", "login"):
        working(stage, "shop", branch=branch)
    deck = deck_of(stage)
    assert names(deck.view) == ["shop · cart", "shop · login"]
    assert deck.tap("2").view["title"] == "shop · login"


def test_a_row_that_needs_you_opens_its_request():
    deck = Glass(context("design"), "deck")
    assert [deck.page.links[key].screen for key in deck.view["rows"]] == ["request"] + ["flow"] * 3


@pytest.mark.parametrize("panel", PANELS)
def test_with_nothing_to_show_it_says_what_to_do(panel):
    shown = " ".join(texts(Glass(context("empty", panel), "deck").view, panel))
    assert "No sessions" in shown and "Start an agent" in shown and "$" not in shown
    assert "Reading" in Glass(context("empty", panel, loading=True), "deck").text


@pytest.mark.parametrize("panel", PANELS)
@pytest.mark.parametrize("scene", ["one", "crowd"])
def test_a_warning_is_never_crowded_out(panel, scene):
    view = Glass(context(scene, panel, warning="No hooks from Claude"), "deck").view
    assert any(text.startswith("No hooks") for text in texts(view, panel))


def test_a_limit_takes_colour_as_it_runs_out():
    limits = Glass(context("trouble", PAPER), "deck").view["limits"]
    assert [limit[1:3] for limit in limits] == [
        [100, state_index("failed")],
        [86, state_index("needs_you")],
    ]


@pytest.mark.parametrize("change", ["tool", "done", "asks"])
def test_a_typical_change_is_120_bytes_and_repaints_its_row(change):
    stage = Stage()
    mains = [working(stage, name) for name in ("shop-api", "blog", "infra", "docs-site")]
    index = {"tool": 1, "done": 3, "asks": 0}[change]
    main, deck, still = mains[index], deck_of(stage, frozen=False), Still(CYD)
    before = json.loads(json.dumps(deck.view))
    still.show(before)
    if change == "tool":
        main.call("Bash", "", "pending", command="npm test")
    elif change == "done":
        main.finish("Fixed the 4 broken links.")
    else:
        main.ask("Bash", command="npm run migrate")
    patch = json.loads(json.dumps(difference(before, json.loads(json.dumps(deck.refresh().view)))))
    channel = wire.Channel(1, wire.RELAY)
    channel.send("set", patch)
    assert len(channel.take_output()) <= 120
    assert still.show(wire.patched(before, patch)) == render(deck.view, CYD)
    _, top, _, height, _ = still.screen.targets[index]
    in_rows = [(y, y + rows) for _, y, _, rows in still.writes if y + rows > CYD.head]
    assert in_rows and all(top <= start and end <= top + height for start, end in in_rows)


def lit(picture, box):
    return {color for _, color in picture.crop(box).getcolors()} - {(0, 0, 0)}


def test_the_matrix_shows_the_most_urgent_state_and_a_mark_for_each_session():
    picture = render(Glass(context("design", MATRIX), "deck").view, MATRIX)
    icon, *marks = [lit(picture, (x, 0, x + 4, 8)) for x in (0, 9, 13, 17, 21, 25)]
    amber, blue, again, green, nothing = marks
    assert icon == amber and blue == again and not nothing
    assert len(amber | blue | green) == 3


def test_a_matrix_that_hears_nothing_claims_nothing():
    view = Glass(context("design", MATRIX), "deck").view
    picture = render(view, MATRIX, local_with(banner="Stale"))
    ((red, green, blue),) = lit(picture, (0, 0, 32, 8))
    assert max(red, green, blue) - min(red, green, blue) < 8


def test_the_dial_shows_one_session_and_pages_through_the_rest():
    panel = panel_named("round")
    deck = Glass(context("design", panel), "deck", panel=panel)
    assert {"shop-api", "needs you · 0:42", "npm run migrate…", "5h 62% · $10.71"} <= set(
        texts(deck.view, panel)
    )
    assert deck.tap("next").page.route == Route(page=1)


def test_a_silent_machine_is_not_all_quiet_and_keeps_its_name():
    stage = Stage()
    working(stage, "shop-api", machine="devbox").session.stale_since = NOW - 60
    assert {"1 unknown", "shop-api@devbox"} <= set(texts(deck_of(stage).view, CYD))


def test_a_session_that_had_ended_says_so_though_its_machine_is_silent():
    stage = Stage()
    main = working(stage, "trainer", machine="gpu-box")
    main.tell(ev.Exited)
    main.session.stale_since = NOW - MINUTE
    text = deck_of(stage).text
    assert "Ended" in text
    assert "offline" not in text


@pytest.mark.parametrize(
    ("states", "said"),
    [
        (["working", "idle"], "phase 1 of 2"),
        (["done", "working"], "phase 2"),
        (["idle"], "starting"),
    ],
)
def test_it_never_takes_a_workflows_latest_phase_for_its_last(states, said):
    stage = Stage()
    phases = [Phase(title="", agents=[WorkflowAgent(label="", state=each)]) for each in states]
    working(stage, "api").tell(ev.WorkflowSeen, "run", "Audit", phases=tuple(phases))
    assert f"Audit · {said}" in texts(deck_of(stage).view, CYD)


def test_privacy_hides_a_clients_own_words_for_a_limit():
    stage = Stage()
    working(stage, "api").fail("limit", "No quota for /srv/secret")
    text = deck_of(stage, privacy=True).text
    assert "Usage limit" in text
    assert "secret" not in text


@pytest.mark.parametrize("panel", PANELS)
@pytest.mark.parametrize("is_released", [False, True])
def test_a_limit_past_ninety_percent_keeps_its_colour_on_a_busy_deck(panel, is_released):
    stage = Stage()
    for number in range(12):
        main = working(stage, f"app{number}")
    main.tell(ev.LimitRead, 300, 20.0, NOW + HOUR)
    main.tell(ev.LimitRead, 10080, 93.0, NOW + 9 * HOUR)
    deck = deck_of(stage, panel, limits=stage.fleet.limits)
    if is_released:
        deck.refresh(capacity={"layout": 1, "panel": deck.ctx.capacity["panel"]})
    ops = [
        op for op in laid_out(deck.view, panel)[0] if isinstance(op[-1], bytes) and b"93%" in op[-1]
    ]
    assert [op[5] for op in ops] == [state_index("needs_you")]


def test_a_row_that_has_been_read_recedes():
    stage = Stage()
    for project in ("seen", "new"):
        working(stage, project).finish("Done.")
    stage.fleet.mark_read(next(iter(stage.fleet.sessions)))
    view = deck_of(stage).view
    assert [view[key][1] for key in view["dim"]] == ["seen"]
    assert {"1 done", "1 idle"} <= set(texts(view, CYD))
