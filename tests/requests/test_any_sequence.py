"""Whatever happens in whatever order, no hook hears a verdict that nobody gave for it."""

import re
from contextlib import ExitStack

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from sidelight.fleet import events as ev
from sidelight.frontends.board.screens.request import ALLOW, DENY, TERMINAL
from tests.requests.bench import WAIT, open_bench

WHICH = st.integers(0, 1)
PAUSE = st.sampled_from([0.7, 0.7, 0.7, 0, 0.3])


def lines_on(view):
    """Each line of each command is unique, as "COMMAND.LINE"."""
    return set(re.findall(r"\d+\.\d+", str(view.get("text"))))


class Desk(RuleBasedStateMachine):
    """The model knows only what a person at the desk would: what was on which glass."""

    allowed = 0

    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.bench = self.stack.enter_context(open_bench())
        self.boards = [self.bench.board(id).enrol() for id in ("b1", "b2")]
        self.hooks = {}  # with the lines of each one's command, and its project
        self.given = set()  # (verdict, hook)

    def teardown(self):
        Desk.allowed += sum(self.heard(hook) == "allow" for hook in self.hooks)
        self.stack.close()

    def heard(self, hook):
        return hook.done() and not hook.cancelled() and hook.result() and hook.result().verdict

    @rule(
        length=st.sampled_from([1, 1, 7]),
        holds_up=st.booleans(),
        id=st.sampled_from([None, None, "reused"]),
        project=st.sampled_from(["shop", "blog"]),
    )
    def ask(self, length, holds_up, id, project):
        lines = [f"{len(self.hooks)}.{line}" for line in range(length)]
        hook = self.bench.ask("\n".join(lines), holds_up=holds_up, id=id, project=project)
        self.hooks[hook] = set(lines), project

    @initialize()
    def start_with_a_queue(self):
        self.ask(1, False, "reused", "shop")
        self.ask(7, False, None, "blog")

    @rule(which=WHICH, pause=PAUSE, times=st.integers(1, 3))
    def use_the_main_button(self, which, pause, times):
        for _ in range(times):
            action = self.boards[which].view.get("main", [0, None])[1]
            self.act(which, action or ALLOW, 0, pause, 1)

    @rule(
        which=WHICH,
        action=st.sampled_from([ALLOW, ALLOW, DENY, TERMINAL, "next", "prev", "queue", "back"]),
        cards_ago=st.sampled_from([0, 0, 1, 2]),
        pause=PAUSE,
        times=st.integers(1, 3),
    )
    def act(self, which, action, cards_ago, pause, times):
        """Perhaps late, perhaps again, and perhaps where the card has no such button."""
        board = self.boards[which]
        if not board.task:
            return
        view = board.views[-1 - min(cards_ago, len(board.views) - 1)]
        read = set().union(*map(lines_on, board.views))
        for hook, (lines, _) in self.hooks.items():
            if lines & lines_on(view) and not hook.done():
                if action == ALLOW and lines <= read and ALLOW in view["main"]:
                    self.given.add(("allow", hook))
                elif action == DENY:
                    self.given.add(("deny", hook))
        for _ in range(times):
            board.act(action, view["at"], pause)

    @precondition(lambda self: self.hooks)
    @rule(data=st.data(), hook_goes=st.booleans())
    def end_elsewhere(self, data, hook_goes):
        hook = list(self.hooks)[data.draw(st.integers(0, len(self.hooks) - 1))]
        if hook_goes:
            hook.cancel()
        else:
            self.bench.tell(ev.RequestClosed, hook.id, project=self.hooks[hook][1])

    @rule(seconds=st.sampled_from([0.1, 2, WAIT]))
    def wait(self, seconds):
        self.bench.wait(seconds)

    @rule(which=WHICH, comes_back=st.sampled_from([True, True, False]))
    def replug(self, which, comes_back):
        board = self.boards[which]
        if board.task:
            board.unplug()
        if comes_back:
            board.plug_in()

    @invariant()
    def every_verdict_was_given_for_exactly_that_request(self):
        for hook in self.hooks:
            if verdict := self.heard(hook):
                assert (verdict, hook) in self.given


@pytest.mark.slow
def test_no_allow_that_nobody_gave():
    run_state_machine_as_test(Desk, settings=settings(max_examples=40, stateful_step_count=30))
    assert Desk.allowed >= 10  # or the machine proves nothing
