"""Real Claude Code, its hooks, the relay, the cable, real MicroPython and the glass."""

import json

import pytest

from tests.support import answering, real_claude
from tests.support.relay import relay_process, sidelight, until
from tests.support.simulated import simulated

pytestmark = pytest.mark.needs(*real_claude.NEEDS)


def marks(picture):
    """The hues in the first row's state mark."""
    hues = set()
    for _, (red, green, blue) in picture.crop((6, 36, 60, 130)).getcolors(10_000):
        if blue > 220 and red < 130:
            hues.add("blue")
        elif green > 180 and red < 110 and blue < 160:
            hues.add("green")
    return hues


@pytest.mark.slow
def test_a_session_is_seen_working_and_then_done(home, micropython):
    assert sidelight("hooks", "install", "--client", "claude", "--yes").returncode == 0
    gate = home / "go-on"
    with relay_process() as relay, simulated("cyd", micropython, relay=relay.client) as board:
        assert marks(board.settle()) == set()
        with real_claude.running_claude(home, "touch built", allowed=True, gate=gate) as client:
            board.wait_for(lambda picture: marks(picture) == {"blue"}, "working")
            until((home / "shop-api" / "built").exists)
            gate.touch()
            board.wait_for(lambda picture: marks(picture) == {"green"}, "done")
            client.stdin.close()
            assert client.wait(60) == 0
        until(lambda: list(relay.states().values()) == ["ended"])
        until(lambda: relay.client.get("/v1/state")["sessions"][0]["tokens"])
        assert relay.client.get("/v1/health")["sources"]["claude"]["hooks"] >= 5
        (session,) = json.loads(sidelight("status", "--json").stdout)["sessions"]
    assert (session["project"], session["tokens"]) == (
        "shop-api",
        {"input": 22, "output": 50, "cache_read": 1400, "cache_write": 180},
    )


@pytest.mark.slow
@pytest.mark.parametrize("answer", [answering.allow, answering.deny])
def test_a_hold_lets_a_command_run_and_a_tap_on_deny_stops_it(home, micropython, answer):
    assert sidelight("hooks", "install", "--client", "claude", "--yes").returncode == 0
    answering.turn_on_approvals()
    built = home / "shop-api" / "built"
    with (
        relay_process("--simulator-answers") as relay,
        simulated("cyd", micropython, relay=relay.client) as board,
    ):
        answering.enrol(board)
        with real_claude.running_claude(home, "touch built", allowed=False) as client:
            answering.offered(board, "touch built")
            assert not built.exists()
            answer(board)
            until(lambda: list(relay.states().values()) == ["done"])
            client.stdin.close()
            assert client.wait(60) == 0
    assert built.exists() == (answer is answering.allow)
    # Headless, the client also refuses when it hears nothing, so see that it heard us.
    (transcript,) = (home / ".claude" / "projects").glob("*/*.jsonl")
    assert ("denied this in Sidelight" in transcript.read_text()) == (answer is answering.deny)
