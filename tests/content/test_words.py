from datetime import datetime

import pytest

from sidelight.content import words
from sidelight.fleet.model import Spend, Tokens


@pytest.mark.parametrize(
    ("word", "cases"),
    [
        (words.age, {-5: "0s", 42.9: "42s", 60: "1m", 3599: "59m", 7200: "2h", 260_000: "3d"}),
        (words.duration, {0.42: "0.4s", 9.96: "10s", 59.6: "1m 00s", 1500: "25m", 3900: "1h 05m"}),
        (
            words.tokens,
            {None: "–", 0: "0", 1234: "1.2k", 9960: "10k", 999_600: "1M", 2.5e9: "2.5B"},
        ),
        (words.dollars, {0: "$0.00", 0.001: "<$0.01", 3.419: "$3.42", 999.999: "$1,000"}),
        (words.percent, {0: "0%", 61.6: "62%", 99.7: "99%", 100: "100%", 140: "100%"}),
        (words.window, {300: "5h", 10080: "7d", 90: "90m"}),
        (
            words.model,
            {
                None: "",
                "claude-opus-5-5[1m]": "Opus 5.5",
                "claude-opus-4-20250514": "Opus 4",
                "us.anthropic.claude-haiku-4-5-20251001-v1:0": "Haiku 4.5",
                "claude-3-5-sonnet-20241022": "Sonnet 3.5",
                "sonnet": "Sonnet",
                "openai/gpt-5.1-codex-max": "GPT-5.1 Codex Max",
                "qwen3-coder": "qwen3-coder",
            },
        ),
    ],
)
def test_wording(word, cases):
    assert {given: word(given) for given in cases} == cases


def test_money_is_never_zero_for_what_is_unknown():
    assert words.money(None) == "–"
    assert words.money(Spend(Tokens(100), 0.0, 100)) == "unpriced"
    assert words.money(Spend(Tokens(100), 3.42, 10)) == "$3.42+"
    assert words.money(Spend()) == "$0.00"


def test_a_time_on_another_day_says_which():
    now = datetime(2026, 12, 25, 0, 10)
    assert words.when(datetime(2026, 12, 25, 9, 5), now) == "09:05"
    assert words.when(datetime(2026, 12, 24, 23, 59), now) == "Thu 23:59"
    assert words.when(datetime(2027, 1, 1, 9, 0), now) == "1 Jan"
