import subprocess
import sys
from datetime import UTC, datetime

import pytest

from sidelight.fleet.model import Tokens
from sidelight.settings.schema import ModelPrice
from sidelight.usage import catalogue
from sidelight.usage.catalogue import Catalogue
from sidelight.usage.prices import Prices

MILLION = 1_000_000


@pytest.mark.parametrize("at", ["2025-06-01T03:00Z", "2026-12-25T08:00Z", "2026-12-25T20:00Z"])
def test_every_listed_model_costs_what_genai_prices_says(at):
    from genai_prices import Usage, calc_price
    from genai_prices.data import providers

    moment, prices, compared = datetime.fromisoformat(at).astimezone(UTC), Prices({}), 0
    for name in {m.id for p in providers if p.model_match for m in p.models if "/" not in m.id}:
        for context in (50_000, 200_000, 200_001, 300_000):
            asked = Usage(
                input_tokens=context,
                output_tokens=700,
                cache_read_tokens=30_000,
                cache_write_tokens=9000,
                cache_write_1h_tokens=4000,
            )
            try:
                theirs = calc_price(asked, name, genai_request_timestamp=moment)
            except LookupError:
                continue
            listed = vars(theirs.model_price)
            if listed.get("input_mtok") is None or listed.get("requests_kcount"):
                continue  # not sold by the token alone
            tokens = Tokens(context - 39_000, 700, 30_000, 9000, 4000)
            ours = prices.cost(name, tokens, moment.timestamp())
            assert ours == pytest.approx(float(theirs.total_price)), (name, context)
            compared += 1
    assert compared > 800


def test_one_hour_cache_writes_cost_more():
    cost = Prices({}).cost
    assert cost("claude-opus-5-6", Tokens(cache_write=MILLION)) == 5
    assert cost("claude-opus-5-6", Tokens(cache_write=MILLION, cache_write_1h=MILLION)) == 8


@pytest.mark.parametrize(
    "name",
    [
        "Claude-Opus-5-6",
        "claude-opus-5-6[1m]",
        "claude-opus-5-6-20261101",
        "claude-opus-5-6@20261101",
        "anthropic/claude-opus-5.6",
        "us.anthropic.claude-opus-5-6-20261101-v1:0",
    ],
)
def test_a_providers_spelling_finds_the_model(name):
    assert Prices({}).cost(name, Tokens(output=MILLION)) == 20


@pytest.mark.parametrize("name", ["codex-auto-review", "claude-opus-5-9", "big", "", "[", "/"])
def test_an_unknown_model_is_unpriced(name):
    assert Prices({}).cost(name, Tokens(input=5)) is None


def test_an_override_wins_and_prices_cached_tokens_as_input_unless_told():
    prices = Prices({"Claude-Opus-5-6": ModelPrice(input=1, output=2, cache_read=0)})
    assert prices.cost("claude-opus-5-6", Tokens(*[MILLION] * 5)) == 1 + 2 + 0 + 1


def test_the_exported_list_is_kept_and_a_damaged_one_is_made_again(home):
    tariff = Catalogue().find("claude-opus-4-8")
    kept = home / "sidelight" / "cache" / "prices.bin"
    whole, written = kept.read_bytes(), kept.stat().st_mtime_ns
    assert tariff[0].rates.output == 25
    assert Catalogue().find("claude-opus-4-8") == tariff
    assert kept.stat().st_mtime_ns == written

    kept.write_bytes(whole[:900] + b"damage" + whole[906:])
    assert Catalogue().find("claude-opus-4-8") == tariff
    assert kept.read_bytes() == whole


def test_without_its_export_models_are_unpriced(monkeypatch, home):
    monkeypatch.setattr(catalogue.sys, "executable", str(home / "gone"))
    assert Catalogue().find("claude-opus-4-8") is None


def test_the_export_opens_no_socket():
    script = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
from sidelight.usage.export import makers
print(bool(makers()))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["True"]
