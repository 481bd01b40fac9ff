"""`status` as a user runs it, with and without a relay."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support.histories import append, install_capture, reply, sidelight, usage
from tests.support.relay import SIDELIGHT, relay_process, until

HEAVY = {"aiohttp", "asyncio", "bleak", "genai_prices", "pydantic", "pygame", "rich", "watchfiles"}


def status(*arguments):
    return json.loads(sidelight("status", "--json", *arguments).stdout)


def imported(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "sidelight", *arguments]
    log = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


@contextmanager
def watching(*arguments, **options):
    with subprocess.Popen([*SIDELIGHT, "status", "--watch", *arguments], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_an_empty_fleet():
    lists = {"sessions": [], "limits": [], "machines": [], "warnings": []}
    assert status() == {"version": 1, "loading": False, **lists}
    assert sidelight("status").output == "No sessions\n"


def test_the_json_keeps_the_contract(home):
    install_capture(home, "claude-code", "subagents")
    (session,) = status("--all")["sessions"]
    assert {"id", "client", "machine", "project", "cwd", "branch", "title", "state"} < set(session)
    assert session["cost_usd"] == pytest.approx(session["client_cost_usd"])
    agents = {each["id"]: each for each in session["agents"]}
    assert all(each["tool_use_id"] and each["type"] and each["state"] for each in agents.values())
    assert {None} < {each["parent_id"] for each in agents.values()} < {None, *agents}
    assert session["tokens"] == {
        kind: sum(each["tokens"][kind] for each in (session["main"], *agents.values()))
        for kind in ("input", "output", "cache_read", "cache_write")
    }


def test_the_detail_has_what_a_ticket_about_a_refusal_needs(home):
    install_capture(home, "claude-code", "errors")
    ticket = " ".join(sidelight("status", "3A01").output.partition("Refusal\n")[2].split())
    assert ticket.startswith("Time 2026-12-25 16:50:58 UTC Category cyber Model claude-opus-4-8 ")
    assert "req_011COQsw4O1U2U983KmOWvSa Session 3a010c2b-4608-4be3-a581-6af032f14088" in ticket


def test_a_session_that_is_not_there_or_not_alone_is_explained(home):
    for id in ("ab1", "ab2"):
        append(home, id, reply(id, 1))
    assert "No session has" in sidelight("status", "c", code=1).output
    assert "2 sessions match" in sidelight("status", "ab", code=1).output
    assert "empty" in sidelight("status", " ", code=2).output
    assert status("ab2")["id"] == "ab2"


@pytest.mark.slow
def test_with_a_relay_it_shows_what_only_hooks_know_and_all_adds_the_old(home):
    os.utime(append(home, "old", reply("m", 5, "2020-01-01T12:00:00Z")), (1.6e9, 1.6e9))
    with relay_process() as relay:
        relay.hook("UserPromptSubmit", prompt="Tidy up")
        until(relay.states)
        assert status() == relay.client.get("/v1/state")
        assert [(s["id"], s["state"]) for s in status()["sessions"]] == [("s1", "working")]
        assert [each["id"] for each in status("--all")["sessions"]] == ["s1", "old"]
        assert status("shop-api")["turns"][0]["prompt"] == "Tidy up"
        assert status("old")["tokens"]["output"] == 5
        modules = imported("status")
    assert "sidelight.frontends.terminal.tree" in modules
    assert not modules & {*HEAVY, "sidelight.fleet.reducer", "sidelight.sources.clients", "sqlite3"}


@pytest.mark.slow
def test_help_and_usage_import_nothing_heavy(home):
    append(home, "a", reply("m", 1, model="claude-opus-4-8"))
    modules = imported("--help")
    assert "click" in modules
    assert not modules & {*HEAVY, "msgspec"}
    assert not imported("usage", "--json") & {*HEAVY, "multiprocessing"}
    assert imported("usage") & {*HEAVY, "multiprocessing"} == {"rich"}


@pytest.mark.slow
def test_a_watch_moves_between_the_files_and_a_relay():
    with watching("--json", stdout=subprocess.PIPE) as process:
        fleets = ([each["id"] for each in json.loads(line)["sessions"]] for line in process.stdout)
        assert next(fleets) == []
        with relay_process() as relay:
            relay.hook("UserPromptSubmit", prompt="Tidy up")
            assert next(fleets) == ["s1"]
        assert [] in fleets


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_a_watch_in_a_terminal_ticks_and_leaves_it_as_it_was():
    ours, theirs = os.openpty()
    seen = bytearray()

    def read_until(text):
        while text.encode() not in seen:
            seen.extend(os.read(ours, 4096))

    env = {**os.environ, "TERM": "xterm", "COLUMNS": "80", "LINES": "10"}
    with relay_process() as relay, watching(stdout=theirs, env=env) as process:
        read_until("No sessions")
        relay.hook("UserPromptSubmit", prompt="[bold]Tidy up")
        read_until("[bold]Tidy up")
        while len(set(re.findall(rb"working \d+s", bytes(seen)))) < 2:
            seen.extend(os.read(ours, 4096))
        process.send_signal(signal.SIGINT)
        read_until("\x1b[?1049l")  # back from the alternate screen
        assert process.wait() == 0
    os.close(ours)
    os.close(theirs)


def test_an_old_session_costs_what_it_did_then_as_in_usage(home):
    # o3's input fell from $10 to $2 in June 2025.
    append(home, "a", reply("m", 0, "2025-05-01T12:00:00Z", model="o3", input_tokens=10**6))
    assert status("--all")["sessions"][0]["cost_usd"] == usage()["totals"]["cost_usd"] == 10
