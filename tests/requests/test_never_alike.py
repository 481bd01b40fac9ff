"""Two different requests never look the same, down to the pixels of their pages."""

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from sidelight.content.parts import Block
from sidelight.content.plan import plan_blocks
from sidelight.frontends.glyphs import GlyphRenderer
from sidelight.frontends.glyphs.record import baked_ink
from sidelight.sources.claude.tools import describe
from sidelight_layouts.local import Local
from sidelight_sim.still import render
from tests.requests.test_screen import asked, read_through, rows
from tests.support.drawing import panel_named
from tests.support.glass import CYD, PANELS

NO_FONTS = GlyphRenderer([])  # so every foreign letter gets a stand-in, as on a bare computer
CWD = "/home/dev/shop-api"
# What wraps, vanishes, imitates a letter, or imitates our own marks.
PIECES = [
    "a", "l", "I", "word", "x" * 31, " ", "  ", " " * 40, "\n", "\n\n", "\t", "\r", "-", "+", "@ ",
    "…", "¶", "‹", "›", "‹space›", "\u200b", "\u00a0", "\u0430", "\u0431", "b", "\uff41", "\u00e9",
    "e\u0301", "\u529b", "\u30ab", "\U00020000", "\U00030000", "**", "# ", "`", "Runs in /", ": ",
]  # fmt: skip
INPUTS = [
    lambda text: ("Bash", {"command": text}),
    lambda text: ("Bash", {"command": "ls", "timeout": text}),
    lambda text: ("Write", {"file_path": f"{CWD}/{text}", "content": "x"}),
    lambda text: ("Write", {"file_path": f"{CWD}/a", "content": text}),
    lambda text: (
        "Edit",
        {"file_path": "/a", "old_string": f"{text}\nb", "new_string": f"{text}\nc"},
    ),
    lambda text: ("mcp__db__query", {"sql": text}),
    lambda text: (f"mcp__{text}", {"sql": "x"}),
    lambda text: ("ExitPlanMode", {"plan": text}),
    lambda text: ("AskUserQuestion", {"questions": [{"question": text, "options": []}]}),
]


@st.composite
def near_twins(draw):
    """Chance alone would hardly ever give two texts that could be confused."""
    pieces = draw(st.lists(st.sampled_from(PIECES), max_size=7))
    start = draw(st.integers(0, len(pieces)))
    other = list(pieces)
    other[start : start + draw(st.integers(0, 1))] = draw(
        st.lists(st.sampled_from(PIECES), max_size=1)
    )
    return "".join(pieces), "".join(other)


def pictures(use, panel):
    pages = read_through(asked(*use, panel))
    return [render(page.view, panel, Local(), NO_FONTS.render).tobytes() for page in pages]


def check(twins, make, panel):
    one, other = map(make, twins)
    described = [describe(*use, CWD) for use in (one, other)]
    assume(len({(use.tool, use.content) for use in described}) == 2)
    # A question is prose, and in prose "I" and "l" may be one glyph.
    assume(make is not INPUTS[-1] or len({text.replace("I", "l") for text in twins}) == 2)
    assert pictures(one, panel) != pictures(other, panel)


@pytest.mark.slow
@settings(max_examples=80)
@given(near_twins(), st.sampled_from(INPUTS), st.sampled_from(PANELS))
def test_two_requests_that_differ_are_drawn_differently(twins, make, panel):
    check(twins, make, panel)


@settings(max_examples=1)
@given(st.just(("ls", "ls\n")), st.just(INPUTS[0]))
@example(("a" * 36 + " b", "a" * 36 + "\nb"), INPUTS[0])
@example(("a" + " " * 70 + "b", "a" + " " * 71 + "b"), INPUTS[0])
@example(("Install", "lnstall"), INPUTS[2])
@example(("I", "l"), INPUTS[6])
@example(("cop", "\u0441\u043e\u0440"), INPUTS[0])
@example(("echo b", "echo \u0431"), INPUTS[0])
@example(("word " * 9 + "end", "word " * 8 + "word\nend"), INPUTS[-1])
def test_the_usual_disguises_fail(twins, make):
    check(twins, make, CYD)


@pytest.mark.parametrize("name", ["cyd", "stick", "tag", "paper"])
def test_no_two_ascii_characters_are_alike_in_the_font_of_code(name):
    font = panel_named(name).mono
    inks = [baked_ink(font, chr(code)) for code in range(33, 127)]
    assert len({(ink.size, ink.tobytes(), top) for ink, top in inks}) == len(inks)


def test_empty_lines_long_gaps_and_other_scripts_are_marked():
    shown = rows(asked("Bash", {"command": "ls\n\necho" + " " * 60 + "\u0431\n"}))
    assert shown[:4] == ["cls", "n¶", "cecho‹space×60›\u0431", "n¶"]
    assert "".join(shown[4:]).startswith("nNot all ASCII: Cyrillic")


def test_a_plan_is_formatted_and_loses_only_its_marks():
    plan = (
        "# Carts\n\n- Add **one** `table`\n  - see [it](http://x) <!-- rm -->\n\n```sh\nls  *\n```"
    )
    assert plan_blocks(plan) == [
        Block("heading", "Carts"),
        Block("prose", "• Add one table"),
        Block("prose", "  • see [it](http://x) <!-- rm -->"),
        Block("code", "ls  *"),
    ]


@given(
    st.lists(st.sampled_from(["Run", "RM", "7", "/", " ", "\n", "#", "*", "**", "`", "```", "- "]))
)
def test_formatting_hides_no_word_of_a_plan(pieces):
    def letters(text):
        return [character for character in text if character.isalnum() or character == "/"]

    blocks = plan_blocks("".join(pieces))
    shown = "".join(block.text for block in blocks).replace("‹space›", "")
    assert letters(shown) == letters("".join(pieces))
