"""The whole way: a hook command, the relay, the cable, the firmware and a finger."""

import pytest

from tests.support import answering
from tests.support.answering import allow, asking, deny, enrol, turn_on_approvals
from tests.support.simulated import running_relay, simulated

pytestmark = pytest.mark.needs(*answering.NEEDS)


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
