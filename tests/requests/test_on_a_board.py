"""The whole way: a hook command, the relay, the cable, the firmware and a finger."""

import json

import pytest

from sidelight.api import published
from sidelight.control.audit import audit_path
from sidelight.frontends.board.screens.request import ALLOW, TERMINAL
from tests.support import answering
from tests.support.answering import (
    allow,
    asking,
    deny,
    enrol,
    offered,
    take,
    turn,
    turn_on_approvals,
)
from tests.support.relay import relay_process
from tests.support.simulated import running_relay, simulated

pytestmark = [pytest.mark.slow, pytest.mark.needs(*answering.NEEDS)]


@pytest.mark.parametrize("name", ["cyd", "t-display", "trmnl"])
def test_an_enrolled_display_allows_and_denies(name):
    turn_on_approvals()
    with running_relay(simulators_may_answer=True) as relay, simulated(name, relay=relay) as board:
        enrol(board)
        with asking("make\n" * 6) as hook:
            allow(board, "make")
            assert hook.verdict() == "allow"
        with asking("rm -r build") as hook:
            deny(board, "rm -r")
            assert hook.verdict() == "deny"
        board.wait_for_view(lambda view: view["shape"] == "deck")


@pytest.fixture
def relay():
    turn_on_approvals()
    with relay_process("--simulator-answers") as relay:
        yield relay


@pytest.fixture
def board(relay):
    with simulated("cyd", relay=relay.client) as board:
        enrol(board)
        yield board


def test_neither_a_tap_nor_a_stuck_finger_allows(board):
    with asking("make") as hook:
        offered(board)
        for seconds in (0.1, 0.7, 3.5):
            board.pass_time(answering.GUARD_SECONDS)
            board.tap(ALLOW, seconds)
        take(board, TERMINAL)
        assert hook.verdict() is None
    assert ALLOW not in [payload[1] for kind, payload in board.wire.from_board if kind == "act"]


def test_a_question_and_a_plan_reach_the_hook_as_the_client_wants_them(board):
    options = [{"label": label, "description": ""} for label in ("SQLite", "Postgres")]
    given = {"questions": [{"question": "Which?", "options": options}]}
    with asking(tool_name="AskUserQuestion", tool_input=given) as hook:
        offered(board, "Which?")
        turn(board, "o1")
        allow(board)
        assert hook.output()["updatedInput"] == {**given, "answers": {"Which?": "Postgres"}}
    with asking(tool_name="ExitPlanMode", tool_input={"plan": "Add a table."}) as hook:
        allow(board, "table")
        assert hook.output() == {"behavior": "allow", "updatedInput": {"plan": "Add a table."}}


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_command_that_would_run_outside_the_sessions_folder_says_where(relay, board, client):
    relay.hook("UserPromptSubmit", client=client, prompt="Tidy up")
    with asking("rm -r *", client, cwd="/srv/data") as hook:
        view = offered(board)
        assert (view["title"], view["text"]) == ("shop-api", ["hRuns in /srv/data", "crm -r *"])
        assert view["foot"].startswith("/srv/data")
        deny(board)
        assert hook.verdict() == "deny"
    assert json.loads(audit_path().read_text())["cwd"] == "/srv/data"


def test_an_answer_that_cannot_reach_its_hook_is_not_called_sent(board):
    with asking("make", client="codex") as hook:
        published.answers_dir().rmdir()
        published.answers_dir().touch()  # so that nothing can be written there
        allow(board)
        board.wait_for_view(lambda view: "Not taken" in str(view.get("toast")))
        take(board, TERMINAL)
        assert hook.verdict() is None


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_a_relay_that_stops_or_crashes_decides_nothing(relay, ending):
    with simulated("cyd", relay=relay.client) as board:
        enrol(board)
        with asking("make") as hook:
            offered(board)
            getattr(relay.process, ending)()
            assert hook.verdict() is None
        board.host = None  # which has lost its relay


def test_a_hook_cannot_wait_on_a_request_that_another_opened(relay, board):
    def asked(command):
        request = {"id": "per_1", "sessionID": "ses_1", "permission": "bash"}
        request["metadata"] = {"command": command}
        return {"client": "opencode", "type": "permission.asked", "properties": request}

    info = {"id": "ses_1", "directory": "/home/dev/blog"}
    relay.hook(None, client="opencode", type="session.created", properties={"info": info})
    with asking(**asked("ls")):
        offered(board, "ls")
    board.wait_for_view(lambda view: view["shape"] == "deck")
    assert relay.states() == {"ses_1": "needs_you"}  # still open, with no hook
    with asking(**asked("rm -r ~")) as second:
        assert second.verdict() is None
