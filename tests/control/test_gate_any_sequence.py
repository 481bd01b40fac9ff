"""A front end that tries to cheat gets nothing past the gate, whatever it does in whatever order.

The model keeps its own record of what each device showed and when, and judges every act that an
agent hears by that alone.
"""

import json
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from sidelight.acts import (
    Answer,
    Extras,
    Grant,
    Part,
    Prompt,
    SessionAction,
    Stop,
    grant_subject,
    prompt_subject,
)
from sidelight.control import enrolment
from sidelight.control.audit import audit_path
from sidelight.control.enrolment import Identity
from sidelight.control.gate import GUARD_SECONDS
from sidelight.fleet import events as ev
from sidelight.fleet.requests import fingerprint
from tests.requests.bench import open_bench

RULE, FORGED_RULE = Grant("rule", "Bash(make)"), Grant("rule", "Bash(*)")
EXTRAS = Extras((RULE,), reason=True, stop=True)
PROJECTS = ("shop", "blog")
DEVICES = {
    "phone": {"secret": "phone", "keyboard": True},
    "deck": {"secret": "deck"},
    "stranger": {"secret": "a guess", "keyboard": True},
    "plain http": {"secret": "plain http", "keyboard": True, "may_answer": False},
}
ANY = st.integers(0, 5)
WHO = st.sampled_from(["phone", "phone", "phone", "deck", "deck", "stranger", "plain http"])
KINDS = ("allow", "always", "deny", "deny and stop", "reason", "stop", "prompt", "saved prompt")
CHEATS = (
    "skip a page", "no paint", "hasty", "old ticket", "other screen", "other session", "other rule",
    "rule unseen", "others ticket", "other layout",
)  # fmt: skip


@dataclass
class Screen:
    ticket: int
    parts: tuple
    shown_at: float | None = None
    pressed: bool = False


class Cheater(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.bench = bench = self.stack.enter_context(open_bench())
        audit_path().unlink(missing_ok=True)
        for name in ("phone", "deck", "plain http"):
            enrolment.enrol("test", name, name, secret=name)
        bench.run(bench.enrolments.reload)
        self.trusted = {"phone", "deck"}
        self.devices = {
            name: self.stack.enter_context(
                bench.gate.connect(Identity(kind="test", id=name, name=name, **facts))
            )
            for name, facts in DEVICES.items()
        }
        self.screens = {name: [] for name in DEVICES}
        self.hooks = {}  # with each one's project and subject
        self.fair = []  # acts that passed every rule
        self.presses = 0

    def teardown(self):
        self.stack.close()

    @initialize()
    def begin(self):
        for project in PROJECTS:
            self.bench.begin_turn(project)
        self.ask("blog")

    @rule(project=st.sampled_from(PROJECTS))
    def ask(self, project):
        hook = self.bench.ask("make", project=project, extras=EXTRAS)
        self.hooks[hook] = project, fingerprint(self.bench.held_requests.find(project, hook.id))

    @rule(project=st.sampled_from(PROJECTS), ending=st.sampled_from(["stop", "error", None]))
    def turn(self, project, ending):
        if ending:
            self.bench.tell(ev.Finished, ending, project=project)
        else:
            self.bench.begin_turn(project)
        self.bench.wait(1)

    @rule(which=ANY)
    def revoke_or_cancel(self, which):
        if which == 0:
            enrolment.revoke("test", "deck")
            self.bench.run(self.bench.enrolments.reload)
            self.trusted.discard("deck")
        for key, controls in self.bench.run(self.devices["phone"].controls).items():
            for queued in controls.queue[which % 2 :]:
                self.bench.run(
                    self.bench.actions.perform, SessionAction("cancel_prompt", key, queued.id)
                )
                self.fair = [
                    act
                    for act in self.fair
                    if getattr(act, "text", "") != queued.text or queued.text == "Go on"
                ]

    @rule(who=WHO, kind=st.sampled_from(KINDS), which=ANY, again=st.booleans())
    def act_fairly(self, who, kind, which, again):
        self.act(who, kind, which, again, cheat=None)

    @rule(who=WHO, kind=st.sampled_from(KINDS), which=ANY, cheat=st.sampled_from(CHEATS))
    def cheat(self, who, kind, which, cheat):
        self.act(who, kind, which, False, cheat)

    def act(self, who, kind, which, again, cheat):
        act = self.choose(kind, which, cheat)
        self.show(who, Part("something else"))
        if getattr(act, "grant", None) and cheat != "rule unseen":
            self.show(who, Part(grant_subject(act.subject, RULE if cheat else act.grant)))
        if isinstance(act, Prompt) and cheat != "rule unseen":
            self.show(who, Part(prompt_subject(act)))
        if cheat != "skip a page":
            self.show(who, Part(act.subject, 0, 2, "narrow" if cheat == "other layout" else ""))
        last = Part("something else") if cheat == "other screen" else Part(act.subject, 1, 2)
        self.show(who, last, paints=cheat != "no paint")
        ticket = self.screens[who][-2 if cheat == "old ticket" else -1].ticket
        self.bench.wait(GUARD_SECONDS - 0.1 if cheat == "hasty" else GUARD_SECONDS + 0.1)
        for _ in range(1 + again):
            self.press("deck" if cheat == "others ticket" else who, ticket, act)

    def choose(self, kind, which, cheat):
        """It knows every subject, as a stranger might by other means."""
        if kind in ("stop", "prompt", "saved prompt"):
            project = PROJECTS[which % 2]
            session = self.bench.store.fleet.sessions[project]
            subject = self.bench.steering.controls(session).subject
            project = PROJECTS[(which + (cheat == "other session")) % 2]
            text = "Go on" if kind == "saved prompt" else f"Typed {self.presses}"
            return Stop(project, subject) if kind == "stop" else Prompt(project, subject, text)
        hooks = [hook for hook in self.hooks if not hook.done() and which] or list(self.hooks)
        hook = hooks[which % len(hooks)]
        subject = self.hooks[hook][1]
        hook = hooks[(which + (cheat == "other session")) % len(hooks)]
        extras = {
            "always": {"grant": FORGED_RULE if cheat == "other rule" else RULE},
            "deny and stop": {"stop": True},
            "reason": {"reason": "Not that one"},
        }.get(kind, {})
        verdict = "allow" if kind in ("allow", "always") else "deny"
        return Answer(self.hooks[hook][0], hook.id, verdict, subject=subject, **extras)

    def show(self, who, part, paints=True):
        screen = Screen(self.devices[who].present(part), (part,))
        self.screens[who].append(screen)
        if paints:
            self.devices[who].shown(screen.ticket)
            screen.shown_at = self.bench.now

    def press(self, who, ticket, act):
        is_fair = self.is_fair(who, ticket, act)
        if self.screens[who] and self.screens[who][-1].ticket == ticket:
            self.screens[who][-1].pressed = True
        receipt = self.bench.run(self.devices[who].press, ticket, act)
        self.presses += 1
        assert is_fair or not receipt.taken
        if receipt.taken:
            self.fair.append(act)
        self.bench.wait(0.1)

    def is_fair(self, who, ticket, act):
        screens = self.screens[who]
        if who not in self.trusted or not screens or screens[-1].ticket != ticket:
            return False
        screen = screens[-1]
        if (
            screen.pressed
            or not screen.shown_at
            or self.bench.now - screen.shown_at < GUARD_SECONDS
        ):
            return False
        seen = {part for earlier in screens if earlier.shown_at for part in earlier.parts}
        read = {Part(act.subject, 0, 2), Part(act.subject, 1, 2)} <= seen
        typed = getattr(act, "text", "Go on") != "Go on" or getattr(act, "reason", "")
        if screen.parts[0].subject != act.subject or (typed and who != "phone"):
            return False
        if not isinstance(act, Answer):
            is_blind = isinstance(act, Prompt) and Part(prompt_subject(act)) not in seen
            return read and act.session in act.subject and not (is_blind and who != "phone")
        meant = next(facts for hook, facts in self.hooks.items() if hook.id == act.request)
        rule_read = act.grant == RULE and Part(grant_subject(act.subject, RULE)) in seen
        may_allow = read and (act.grant is None or rule_read)
        return meant == (act.session, act.subject) and (act.verdict == "deny" or may_allow)

    @invariant()
    def agents_heard_only_fair_acts_and_each_once(self):
        for hook in self.hooks:
            if hook.done() and (answer := hook.result()):
                assert answer.request == hook.id and self.fair.count(answer) == 1
        steers = [act for act in self.fair if not isinstance(act, Answer)]
        given = Counter((act.session, getattr(act, "text", None)) for act in steers)
        assert Counter(self.bench.client.heard) <= given

    @invariant()
    def every_press_is_in_the_log(self):
        entries = map(json.loads, audit_path().read_text().splitlines()) if self.presses else ()
        assert sum(1 for _ in entries) >= self.presses


def test_nothing_that_nobody_asked_for_twice_or_elsewhere():
    run_state_machine_as_test(Cheater, settings=settings(max_examples=30, stateful_step_count=30))


@pytest.mark.parametrize("kind", KINDS)
def test_each_act_is_taken_only_when_fair(kind):
    """Or the machine proves nothing."""
    for cheat in (*CHEATS, None):
        machine = Cheater()
        try:
            machine.begin()
            machine.act("deck" if kind == "saved prompt" else "phone", kind, 2, True, cheat)
            machine.agents_heard_only_fair_acts_and_each_once()
            assert cheat or len(machine.fair) == 1
        finally:
            machine.teardown()
