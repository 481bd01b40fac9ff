import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.content.text import (
    clean,
    clean_lines,
    columns,
    cut,
    cut_command,
    cut_path,
    cut_phrase,
    graphemes,
    wrap,
)

FAMILY = "👨\u200d👩\u200d👧"
anything = st.text(st.characters() | st.sampled_from("\x1b[m/\\ \n\t\u202e\u0301\ud83d"))


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("\x1b[1;31mred\x1b[0m", "red"),
        ("\x1b]0;title\x07left", "left"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("\x9b2Jclear", "clear"),
        ("a\x00\x03\x08\x7fb", "ab"),
        ("gpj.\u202eexe\u2066", "gpj.exe"),
        ("\ufeff one\r\n\ttwo\u2028three ", "one two three"),
        ("cafe\u0301", "café"),
        ("half \ud83d", "half \ufffd"),
        (FAMILY, FAMILY),
        ("[bold]not markup[/bold]", "[bold]not markup[/bold]"),
    ],
)
def test_codes_are_removed_and_words_kept(given, shown):
    assert clean(given) == shown


def test_an_unfinished_escape_hides_nothing_after_it():
    assert "rm -rf" in clean("\x1b]0;title rm -rf")


def test_lines_keep_their_indentation():
    assert clean_lines("if x:\r\n\ty\x1b[0m  \r\n\r\nz") == ["if x:", "    y", "", "z"]


@pytest.mark.parametrize(
    ("text", "limit", "shown"),
    [
        ("shop-api", 8, "shop-api"),
        ("shop-api", 7, "shop-a…"),
        ("two words", 5, "two…"),
        ("修复登录", 6, "修复…"),
        (FAMILY * 3, 5, FAMILY * 2 + "…"),
        ("🇯🇵🇧🇬🇬🇷", 3, "🇯🇵…"),
        ("abc", 0, ""),
    ],
)
def test_text_is_cut_between_characters(text, limit, shown):
    assert cut(text, limit) == shown


@pytest.mark.parametrize(
    ("path", "limit", "shown"),
    [
        ("src/components/forms/Date.tsx", 29, "src/components/forms/Date.tsx"),
        ("src/components/forms/Date.tsx", 20, "src/…/forms/Date.tsx"),
        ("src/components/forms/Date.tsx", 15, "src/…/Date.tsx"),
        ("src/components/forms/Date.tsx", 11, "…/Date.tsx"),
        ("src/components/forms/Date.tsx", 6, "…e.tsx"),
        ("/home/dev/shop/cart.ts", 16, "/home/…/cart.ts"),
        ("C:\\Users\\dev\\shop\\cart.ts", 13, "C:\\…\\cart.ts"),
        ("a_very_long_name.txt", 9, "a_ve….txt"),
    ],
)
def test_a_path_loses_its_middle(path, limit, shown):
    assert cut_path(path, limit) == shown


def test_a_pile_of_accents_is_bounded():
    assert len(cut("q" + "\u0301" * 10_000, 5)) <= 12


def test_lines_break_after_spaces():
    assert list(wrap("one two three", 8)) == ["one two ", "three"]
    assert list(wrap("abcdefgh", 3)) == ["abc", "def", "gh"]


@given(anything, st.integers(0, 30))
def test_whatever_is_cut_is_safe_and_fits(text, limit):
    for shown in (cut(text, limit), cut_path(text, limit)):
        assert columns(shown) <= limit
        assert not any(unicodedata.category(each) in ("Cc", "Cs") for each in shown)
        assert "\u202e" not in shown


@given(anything, st.integers(2, 30))
def test_wrapping_fits_and_loses_nothing(text, limit):
    line = "".join(graphemes(clean(text)))
    rows = list(wrap(line, limit))
    assert "".join(rows) == line
    assert all(columns(row) <= limit for row in rows)


def test_plain_text_needs_no_slow_import():
    code = "import sys, sidelight.content.text as t; t.cut('abc', 2); print('regex' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("limit", "shown"),
    [
        (29, "3 agents · reading · 16 files"),
        (28, "3 agents · reading"),
        (9, "3 agents"),
        (5, "3 ag…"),
    ],
)
def test_our_own_phrases_lose_whole_parts(limit, shown):
    assert cut_phrase("3 agents · reading · 16 files", limit) == shown


@pytest.mark.parametrize(
    ("command", "limit", "shown"),
    [
        ("npm run migrate -- \\\n --env staging", 40, "npm run migrate -- --env staging"),
        ("npm run migrate -- \\\n --env staging", 28, "npm run migrate…"),
        ("git push origin main && make deploy", 26, "git push origin main…"),
        ("rm -rf /srv/shared/backups/2026", 20, "rm -rf /srv/shared/…"),
    ],
)
def test_a_command_that_is_cut_always_says_so(command, limit, shown):
    assert cut_command(command, limit) == shown
