"""What the request screen shows is all of the request, on every glass."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sidelight.acts import Offer
from sidelight.content.exact import visible
from sidelight.frontends.board.screens import build
from sidelight.frontends.board.screens.page import Route
from sidelight.frontends.board.screens.request import ALLOW
from sidelight.frontends.board.screens.request_text import MOST_PAGES
from sidelight.sources.claude.tools import describe
from sidelight_fw.wire import MESSAGE_BYTES
from sidelight_layouts.capacity import capacity
from sidelight_layouts.panel import Panel
from sidelight_sim.scenes import NOW
from tests.layouts.test_every_panel import a_moment, glasses
from tests.support.drawing import faults, texts
from tests.support.glass import CYD, PANELS, PAPER, context

OPTIONS = [{"label": "A long name " * n, "description": "And why. " * 4 * n} for n in (1, 0, 9)]
USES = [
    ("Bash", {"command": "npm run migrate -- --env staging\n" * 9, "description": "Migrate " * 30}),
    ("Edit", {"file_path": "/srv/" + "deep/" * 20, "old_string": "a\nb", "new_string": "a\n\tc"}),
    ("mcp__github__delete_repository_and_all_its_forks", {"repository": "修复登录" * 40}),
    ("ExitPlanMode", {"plan": "# Plan\n\n1. Add a table, and then store the carts in it."}),
    ("AskUserQuestion", {"questions": [{"question": "Which one? " * 5, "options": OPTIONS}]}),
]
DESIGN = context("design")
OFFERS = [Offer(), Offer(NOW + 600), None]


def asked(tool, given, panel=CYD, offer=OFFERS[0], **changes):
    """The design's context, with this as its first request."""
    ctx = replace(DESIGN, capacity=capacity(panel), epaper=panel.one_bit, **changes)
    session = next(each for each in ctx.sessions.values() if each.requests)
    use = describe(tool, given, session.cwd)
    ask = replace(
        session.requests[0],
        kind={"ask": "question", "plan": "plan"}.get(use.kind, "permission"),
        tool=tool,
        tool_kind=use.kind,
        content=use.content,
        description=use.description,
        questions=use.questions,
    )
    sessions = {**ctx.sessions, session.key: replace(session, requests=[ask, session.requests[1]])}
    return replace(ctx, sessions=sessions, offers={ask.id: offer} if offer else {})


def routes(pages):
    return [page.route for page in pages]


def read_through(ctx):
    """Every page, as a person pressing More sees them."""
    pages = [build(Route("request"), ctx)]
    while pages[-1].view["main"][1] == "next" and pages[-1].links["next"] not in routes(pages):
        ctx = replace(ctx, seen=ctx.seen | {pages[-1].page_id})
        pages.append(build(pages[-1].links["next"], ctx))
    return [page for page in pages if page.page_id]  # without the summary


def rows(ctx):
    return [row for page in read_through(ctx) for row in page.view["text"]]


def typed_back(shown):
    """The command that rows of code stand for."""
    lines = [row[1:].replace("¶", "") for row in shown if row[0] != "n" or row == "n¶"]
    text = "\n".join(lines).replace("\n…", "")
    text = re.sub(r"‹space×(\d+)›", lambda found: " " * int(found[1]), text)
    names = {"CR": "\r", "ESC": "\x1b", "space": " "}
    return re.sub(
        r"‹(?:U\+([0-9A-F]+)|(\w+))›|› ",
        lambda found: chr(int(found[1], 16)) if found[1] else names.get(found[2], "\t"),
        text,
    )


def test_it_shows_project_agent_tool_and_the_whole_command():
    drawn = texts(build(Route("request"), context("design", offers={})).view, CYD)
    assert {"shop-api", "Bash", "npm run migrate -- \\", "  --to 0042_order_totals"} < set(drawn)
    assert any(re.fullmatch(r"~/shop-api · worker #\d+", text) for text in drawn)


def test_an_edit_is_a_diff():
    given = {"file_path": "/home/dev/shop-api/a.py", "old_string": "a\nb", "new_string": "a\nc"}
    assert rows(asked("Edit", given)) == ["ha.py", "c a", "--b", "++c"]


def test_an_input_beside_the_command_is_shown_too():
    shown = rows(asked("Bash", {"command": "ls", "dangerouslyDisableSandbox": True}))
    assert shown == ["cls", "hdangerouslyDisableSandbox: true"]


def test_another_machine_is_named_above_the_command():
    ctx = asked("Bash", {"command": "ls"})
    sessions = {key: replace(each, machine="prod") for key, each in ctx.sessions.items()}
    assert rows(replace(ctx, sessions=sessions)) == ["hOn prod", "cls"]


def test_privacy_hides_the_folder_that_an_agent_moved_to():
    ctx = asked("Bash", {"command": "ls"}, privacy=True)
    session = next(each for each in ctx.sessions.values() if each.requests)
    session.requests[0].cwd = "/srv/secret"
    assert "secret" not in repr(build(Route("request"), ctx).view)


def test_a_long_tool_name_is_given_in_full():
    assert USES[2][0] in typed_back(rows(asked(*USES[2])))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("ls\u202e\u200b", "ls‹U+202E›‹U+200B›"),
        ("rm x\rls\x1b[2K\x00", "rm x‹CR›ls‹ESC›[2K‹U+0000›"),
        ("a\u00a0b\u2028c\u3164", "a‹U+00A0›b‹U+2028›c‹U+3164›"),
        ("\U000e0041\ufe0f\ud800", "‹U+E0041›‹U+FE0F›‹U+D800›"),
        ("curl ex\u0430mple.com", "curl ex‹U+0430›mple.com"),
        ("make \\ ", "make \\‹space›"),
        ("‹CR›", "‹U+2039›CR‹U+203A›"),
        ("echo größe привет 修复", "echo größe привет 修复"),
    ],
)
def test_what_would_not_show_is_an_escape(text, shown):
    assert visible(text, is_code=True) == shown


@pytest.mark.slow
@settings(max_examples=150)
@given(
    st.sampled_from(PANELS),
    st.lists(st.text() | st.sampled_from(["\n", " ", " " * 50, "\t", "…", "›", "word" * 9]))
    .map("".join)
    .filter(lambda command: 0 < len(command) < 150),
)
def test_the_rows_give_back_exactly_the_command(panel, command):
    pages = read_through(asked("Bash", {"command": command}, panel))
    assert typed_back(row for page in pages for row in page.view["text"]) == command
    assert [ALLOW in page.links for page in pages] == [False] * (len(pages) - 1) + [True]


@pytest.mark.slow
@settings(max_examples=100)
@given(glasses(), st.sampled_from(USES), st.sampled_from(OFFERS), st.data())
def test_on_any_glass_nothing_is_cut_hidden_or_too_small(glass, use, offer, data):
    panel, route = Panel(*glass), Route("request")
    ctx = asked(*use, panel, offer, frozen=False)
    for _ in range(3):
        page = build(route, ctx)
        view, local = a_moment(data, page.view, panel)
        assert faults(view, panel, local) == []
        if page.route.filter != "menu":
            lines = [[row] if isinstance(row, str) else row[2] for row in view["text"]]
            wanted = {line[1:] for each in lines for line in each} | {view["deny"][0]}
            assert wanted - {""} <= set(texts(page.view, panel))
        onward = [link for link in page.links.values() if getattr(link, "item", None)]
        route = data.draw(st.sampled_from(onward or [route]))


def test_a_page_fits_a_message_and_the_boards_store_of_glyphs():
    command = "".join(map(chr, range(0x4E00, 0x5200))) + '\\"' * 3000
    for page in read_through(asked("Bash", {"command": command}, PAPER)):
        assert len(json.dumps(page.view, ensure_ascii=False).encode()) < MESSAGE_BYTES // 2
        assert len({each for each in str(page.view["text"]) if ord(each) >= 0x4E00}) <= 64


def test_too_many_pages_end_without_a_hold():
    pages = read_through(asked("Bash", {"command": "ls\n" * 5000}))
    assert len(pages) == MOST_PAGES + 1
    assert not any(ALLOW in page.links for page in pages)
    assert all("Too long" in str(page.view["main"]) for page in pages)


def test_glass_with_no_room_for_a_line_cannot_allow():
    pages = read_through(asked("Bash", {"command": "ls"}, Panel(160, 80, 180)))
    assert ALLOW not in pages[-1].links


def test_paper_shows_clock_times_and_time_alone_never_refreshes_it():
    ctx = asked(*USES[0], PAPER, Offer(NOW + 20), frozen=False)
    now, later = (build(Route("request"), replace(ctx, now=NOW + each)) for each in (0, 9))
    assert (now.view, now.urgent) == (later.view, later.urgent)
    assert re.search(r"until \d\d:\d\d:\d\d$", now.view["note"])
