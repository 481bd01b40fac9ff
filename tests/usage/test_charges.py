"""What the clients record about a charge reaches the totals, and the fleet agrees."""

import json
import time

import pytest
from pytest import approx

from tests.support.histories import append, install_capture, sidelight, usage
from tests.support.transcripts import Codex, Transcript


def totals_and_fleet():
    sessions = json.loads(sidelight("status", "--all", "--json").stdout)["sessions"]
    cost = usage()["totals"]["cost_usd"]
    assert sum(session["cost_usd"] for session in sessions) == approx(cost)
    return cost


def test_claudes_surcharges(home):
    advice = {"type": "advisor_message", "model": "claude-opus-5", "input_tokens": 50_000}
    steps = [{**advice, "output_tokens": 2000}, {"type": "message", "input_tokens": 100_000}]
    chat = Transcript(home).prompt("Go")
    chat.reply(speed="fast", inference_geo="us", iterations=steps)
    chat.reply(server_tool_use={"web_search_requests": 2}, inference_geo="not_available")
    assert totals_and_fleet() == approx(1.98 + 0.77)


def test_compaction_is_in_the_cost(home):
    install_capture(home, "claude-code", "lifecycle")
    (record,) = home.glob(".claude/**/calls.jsonl.record")
    aside = record.rename(home / "aside")
    before = usage()["totals"]
    aside.rename(record)
    compaction = (11 * 4 + 441 * 20 + 12763 * 0.2 + 150 * 8) / 1e6
    assert usage()["totals"] == before | {"cost_usd": approx(before["cost_usd"] + compaction)}


@pytest.mark.parametrize(("guessed", "cost"), [(False, 3), (True, None)])
def test_claudes_own_total_prices_a_model_that_we_do_not_know(home, guessed, cost):
    chat = Transcript(home).prompt("Go").reply(model="claude-next").reply(model="claude-next")
    spent = {"inputTokens": 200_000, "outputTokens": 20_000, "costUSD": 3}
    chat.write(type="cost-state", modelUsage={"claude-next": spent}, hasUnknownModelCost=guessed)
    totals = usage()["totals"]
    assert (totals["cost_usd"], totals["input"]) == (cost, 200_000)


@pytest.mark.parametrize("id", ["relay", "chatcmpl-7", "msg_0123456789abcdefghij"])
def test_responses_that_a_gateway_gives_one_id_each_count_once(home, id):
    for session in ("one", "two"):
        chat = Transcript(home, session).prompt("Go")
        for size in (10, 20):
            chat.run("ls", id=id, input_tokens=size).run("ls", id=id, input_tokens=size)
            usage()
        chat.reply(id=id, input_tokens=40).prompt("Again").reply(id=id, input_tokens=40)
    append(home, "fork", chat.path.read_bytes())
    assert usage()["totals"]["input"] == 2 * (10 + 20 + 40 + 40)


def test_codex_is_charged_by_the_tier_of_each_turn_and_its_searches(home):
    codex = Codex(home).turn("Slowly")
    codex.write(
        "event_msg", type="thread_settings_applied", thread_settings={"service_tier": "fast"}
    )
    codex.turn("Fast")
    codex.write("event_msg", type="thread_settings_applied", thread_settings={})
    codex.write("response_item", type="web_search_call", status="completed")
    codex.turn("Search")
    assert totals_and_fleet() == approx(0.8 + 2 + 0.81)


def test_a_local_model_in_codex_is_not_billed(home):
    Codex(home, model_provider="ollama").turn("Go", model="deepseek-r1")
    assert usage()["totals"]["cost_usd"] is None


@pytest.mark.parametrize("id", ["gw", "resp_0123456789abcdef"])
def test_codex_responses_with_one_id_all_count(home, id):
    Codex(home).turn("One", id=id).turn("Two", id=id)
    assert usage()["totals"]["input"] == 200_000


def test_what_was_skipped_is_named_in_place_of_no_usage(home):
    path = Transcript(home).reply(output_tokens="many").path
    result = sidelight("usage")
    assert "No usage" not in result.output
    assert f"Skipped 1 unreadable line in {str(path)!r}" in result.stderr
    assert usage()["skipped_files"] == {str(path): 1}


def test_the_limits_and_their_pace_follow_the_tables(home):
    codex = Codex(home, at=time.time() - 1500).turn("Go")
    for used in (10, 40, 70):
        window = {
            "used_percent": used,
            "window_minutes": 300,
            "resets_at": int(time.time()) + 14400,
        }
        codex.wait(480).write("event_msg", type="token_count", rate_limits={"primary": window})
    line = sidelight("usage").stdout.splitlines()[-1]
    assert all(part in line for part in ("Codex 5h", "70%", "runs out about", "resets"))
