import subprocess
import sys
from datetime import UTC, datetime

import pytest

from sidelight.fleet.model import Billing, Tokens
from sidelight.settings.schema import ModelPrice
from sidelight.usage.catalogue import MAKERS, Catalogue
from sidelight.usage.model_names import parse_model
from sidelight.usage.prices import Prices

MILLION = 1_000_000
NOW = datetime(2026, 12, 25, 12, tzinfo=UTC).timestamp()
REPLY = Tokens(100_000, 10_000)  # $0.75 on Opus 4.8


def cost(model, tokens=REPLY, overrides=None, **billing):
    return Prices(overrides or {}).cost(model, tokens, NOW, Billing(**billing))


@pytest.mark.slow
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
            if ours is None and name.startswith(f"{theirs.model.id}-"):
                continue  # it takes a name that only starts alike for that model, and we do not
            expected = 0 if parse_model(name).is_free else float(theirs.total_price)
            assert ours == pytest.approx(expected), (name, context)
            compared += 1
    assert compared > 800


@pytest.mark.parametrize(
    ("model", "billing", "charged"),
    [  # What Claude Code 2.1.358 reported for such a reply.
        ("claude-opus-5-6", {"tier": "fast"}, 1.2),
        ("claude-opus-4-8", {"tier": "fast", "regional": True}, 1.65),
        ("claude-opus-4-7", {"tier": "fast"}, 4.5),
        ("claude-opus-4-6", {"tier": "fast"}, 4.5),
        ("claude-sonnet-5-6", {"tier": "fast"}, 0.3),
        ("claude-opus-4-8", {"regional": True, "web_searches": 3}, 0.855),
        ("claude-opus-5-6", {"web_searches": 3}, 0.63),
    ],
)
def test_surcharges_are_the_clients(model, billing, charged):
    assert cost(model, **billing) == pytest.approx(charged)


def test_service_tiers_have_their_own_rates_even_before_the_list_had_them():
    tiers = [cost("gpt-5.5", tier=tier) for tier in ("", "flex", "priority", "fast", "other")]
    assert tiers == pytest.approx([0.8, 0.4, 2, 2, 0.8])
    in_may = datetime(2026, 5, 1, tzinfo=UTC).timestamp()
    assert Prices({}).cost("gpt-5.5", REPLY, in_may, Billing(tier="priority")) == pytest.approx(2)


def test_a_response_in_several_steps_is_priced_by_the_size_of_one():
    summed = Tokens(120_000, 10_000)
    assert cost("claude-haiku-5-5", summed, context=60_000) == pytest.approx(0.017)
    assert cost("claude-haiku-5-5", summed) == pytest.approx(0.085)


def test_one_hour_cache_writes_cost_more():
    assert cost("claude-opus-5-6", Tokens(cache_write=MILLION)) == 5
    assert cost("claude-opus-5-6", Tokens(cache_write=MILLION, cache_write_1h=MILLION)) == 8


@pytest.mark.parametrize(
    ("spelling", "model", "factor"),
    [
        ("Claude-Opus-5-6", "claude-opus-5-6", 1),
        ("claude-opus-5-6[1m]", "claude-opus-5-6", 1),
        ("claude-opus-5-6-20261101", "claude-opus-5-6", 1),
        ("claude-opus-5-6@20261101", "claude-opus-5-6", 1),
        ("claude-opus-4-6@default", "claude-opus-4-6", 1),
        ("claude-opus-4-5-thinking", "claude-opus-4-5", 1),
        ("claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet", 1),
        ("claude-4.5-sonnet", "claude-sonnet-4-5", 1),
        ("claude-sonnet-4-20250514", "claude-sonnet-4-0", 1),
        ("anthropic/claude-opus-5.6", "claude-opus-5-6", 1),
        ("anthropic/claude-4.5-sonnet-20250929", "claude-sonnet-4-5", 1),
        ("openrouter/anthropic/claude-opus-4.8:nitro", "claude-opus-4-8", 1),
        ("vertex_ai/claude-haiku-4-5@20251001", "claude-haiku-4-5", 1),
        ("publishers/anthropic/models/claude-opus-4-8", "claude-opus-4-8", 1),
        ("databricks-claude-opus-4-8", "claude-opus-4-8", 1),
        ("global.anthropic.claude-opus-5-6-v1:0", "claude-opus-5-6", 1),
        ("global.anthropic.claude-opus-4-6-v1[1m]", "claude-opus-4-6", 1),
        ("us.anthropic.claude-opus-5-6-20261101-v1:0", "claude-opus-5-6", 1.1),
        ("bedrock/apac.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5", 1.1),
        (
            "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-8",
            "claude-opus-4-8",
            1.1,
        ),
        ("us.anthropic.claude-3-7-sonnet-20250219-v1:0", "claude-3-7-sonnet", 1),
        ("openai/gpt-5.5", "gpt-5.5", 1),
        ("azure/gpt-5.2-20251211", "gpt-5.2", 1),
        ("models/gemini-2.5-pro-preview-05-06", "gemini-2.5-pro", 1),
    ],
)
def test_a_providers_spelling_finds_the_model(spelling, model, factor):
    assert cost(spelling) == pytest.approx(factor * cost(model))


@pytest.mark.parametrize(
    "name",
    [
        "codex-auto-review", "claude-opus-5-9", "claude-opus-4-10", "claude-sonnet-4-5-distill",
        "deepseek-r1:8b", "deepseek-r1-distill-qwen-7b", "ollama/deepseek-r1", "kimi-k2.5-mini",
        "gpt-5-nano-local", "big", "", "[", "/",
    ],
)  # fmt: skip
def test_a_model_never_takes_anothers_price(name):
    assert cost(name) is None


def test_free_models_are_free_and_local_ones_unpriced():
    assert [cost(name) for name in ("kimi-k2.5-free", "deepseek/deepseek-r1:free")] == [0, 0]
    assert cost("deepseek-r1", provider="lmstudio") is None


def test_a_reseller_charges_its_own_price():
    assert (
        0
        < cost("openai/gpt-oss-120b", provider="groq")
        != cost("gpt-oss-120b", provider="cerebras")
    )
    assert cost("z-ai/glm-4.6", provider="openrouter") > 0


def test_the_clients_figure_counts_only_where_we_have_no_price():
    assert cost("big", client_usd=0.2) == 0.2
    assert cost("big", client_usd=0) is None
    assert cost("claude-opus-4-8", client_usd=0.2) == 0.75


def test_an_override_wins_and_prices_cached_tokens_as_input_unless_told():
    own = {"Claude-Opus-5-6": ModelPrice(input=1, output=2, cache_read=0)}
    assert cost("anthropic/claude-opus-5.6", Tokens(*[MILLION] * 5), own) == 1 + 2 + 0 + 1


def test_an_override_with_a_provider_covers_no_other():
    own = {"ollama/deepseek-r1": ModelPrice(input=0, output=0)}
    assert cost("deepseek-r1", overrides=own, provider="ollama") == 0
    assert cost("deepseek-r1", overrides=own) > 0


def opus():
    return Catalogue().find([MAKERS], ["claude-opus-4-8"])


@pytest.mark.slow
def test_the_exported_list_is_kept_and_a_damaged_one_is_made_again(home):
    tiers = opus()
    kept = home / "sidelight" / "cache" / "prices.bin"
    whole, written = kept.read_bytes(), kept.stat().st_mtime_ns
    assert tiers[""][0].rates.output == 25
    assert opus() == tiers
    assert kept.stat().st_mtime_ns == written

    kept.write_bytes(whole[:900] + b"damage" + whole[906:])
    assert opus() == tiers
    assert kept.read_bytes() == whole


def test_without_its_export_models_are_unpriced(monkeypatch, home):
    monkeypatch.setattr(sys, "executable", str(home / "gone"))
    assert opus() is None


@pytest.mark.slow
def test_the_export_connects_to_nothing():
    script = """
import sys
sys.addaudithook(lambda name, _: name in ("socket.connect", "socket.getaddrinfo") and print(name))
from sidelight.usage.export import price_lists
print(bool(price_lists()))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["True"]
