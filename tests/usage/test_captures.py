"""`usage` on what the real clients wrote, against the model server's ledger."""

import pytest

from tests.support.histories import CAPTURES, install_capture, usage

CLAUDE_KEYS = {
    "input": "input_tokens",
    "output": "output_tokens",
    "cache_read": "cache_read_input_tokens",
    "cache_write": "cache_creation_input_tokens",
}


def names(client):
    return sorted(path.name for path in (CAPTURES / client).iterdir() if path.is_dir())


def tokens_by_model():
    models = usage()["models"]
    return {model: {kind: entry[kind] for kind in CLAUDE_KEYS} for model, entry in models.items()}


@pytest.mark.parametrize("name", names("claude-code"))
def test_claude_tokens(home, name):
    expected = install_capture(home, "claude-code", name)
    ledger = expected["tokens_in_transcripts"]
    if name == "advisor":
        advice = expected["notes"][0]["advisor_tokens_to_add"]
        ledger[advice["model"]] = advice
    assert tokens_by_model() == {
        model: {kind: counts[key] for kind, key in CLAUDE_KEYS.items()}
        for model, counts in ledger.items()
    }


@pytest.mark.parametrize(
    "name", ["advisor", "headless", "slow_stream", "subagents", "todos", "v2.1.220_subagents"]
)
def test_cost_is_claude_codes_own_where_the_transcript_holds_every_call(home, name):
    expected = install_capture(home, "claude-code", name)
    assert not expected["tokens_side_calls"]
    reported = {each["session_id"]: each["total_cost_usd"] for each in expected["client_reported"]}
    assert usage()["totals"]["cost_usd"] == pytest.approx(sum(reported.values()), rel=1e-6)


@pytest.mark.parametrize(
    ("client", "name"),
    [(client, name) for client in ("codex", "opencode") for name in names(client)],
)
def test_codex_and_opencode_tokens(home, client, name):
    expected = install_capture(home, client, name)
    assert tokens_by_model() == {
        model: {
            "input": counts["input_including_cached"] - counts["cached_input"],
            "output": counts["output_including_reasoning"],
            "cache_read": counts["cached_input"],
            "cache_write": 0,
        }
        for model, counts in expected["tokens_by_model"].items()
    }
