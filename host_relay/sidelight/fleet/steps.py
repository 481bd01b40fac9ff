"""A session's tool calls and messages, within a fixed budget of memory."""

from bisect import insort
from collections import deque

from msgspec.structs import replace

from sidelight.fleet.bounded import trim
from sidelight.fleet.events import CallEnded, CallStarted, Said
from sidelight.fleet.model import MAIN, Call, Message, Text
from sidelight.fleet.thread import Thread

MOST_STEPS = 600  # for each agent
LONGEST_TEXT = 6000
TEXT_BUDGET = 400_000  # characters for each session; older steps keep only their opening
_OPENING = 160
_MOST_EARLY_RESULTS = 50


class Steps:
    def __init__(self) -> None:
        self.calls: dict[str, tuple[Call, Thread]] = {}
        self._messages: set[str] = set()
        self._sure: set[str] = set()  # calls whose outcome is final
        self._result_at: dict[str, float] = {}  # by call
        self._early_results: dict[str, CallEnded] = {}  # of calls that are not known yet
        self._aliases: dict[str, str] = {}  # a call's id, by the other that it was told under
        self._alias_of: dict[str, str] = {}  # the reverse
        self._guessed: set[str] = set()
        self._in_full: deque[tuple[Call | Message, int]] = deque()
        self._characters = 0
        self._count = 0

    def find(self, id: str) -> tuple[Call, Thread] | None:
        return self.calls.get(self._aliases.get(id, id))

    def result_at(self, id: str) -> float | None:
        """When a call's result came, if it has."""
        early = self._early_results.get(id)
        return early.at if early else self._result_at.get(self._aliases.get(id, id))

    def say(self, thread: Thread, event: Said) -> None:
        if event.id in self._messages:
            return
        text = event.text.clipped(LONGEST_TEXT)
        message = Message(id=event.id, role=event.role, text=text, started=event.at)
        if self._add(thread, message, text):
            self._messages.add(event.id)
            if event.role == "reply":
                thread.reply(event.text.text, event.at)
            elif event.role == "prompt":
                thread.moved_on_at = max(thread.moved_on_at, event.at)

    def start(self, thread: Thread, event: CallStarted) -> CallEnded | None:
        """Returns its result, if that was reported first."""
        self._start(thread, event)
        return self._early_results.pop(event.id, None)

    def end(self, event: CallEnded) -> tuple[Call, Thread] | None:
        known = self.find(event.id)
        if known is None:
            self._early_results[event.id] = replace(
                event, result=event.result.clipped(LONGEST_TEXT)
            )
            trim(self._early_results, _MOST_EARLY_RESULTS)
            return None
        call, thread = known
        reported = call.outcome not in ("pending", "interrupted")
        if call.id in self._sure or (reported and not event.sure):
            return known
        if event.sure:
            self._sure.add(call.id)
        self._result_at[call.id] = event.at
        thread.pending.pop(call.id, None)
        thread.moved_on_at = max(thread.moved_on_at, call.started)
        thread.agent.last_active = max(thread.agent.last_active, event.at)
        call.outcome, call.ended = event.outcome, max(event.at, call.started)
        call.result = event.result.clipped(LONGEST_TEXT)
        self._charge(call, call.result)
        return known

    def shrink(self, budget: int) -> None:
        while self._characters > budget:
            step, length = self._in_full.popleft()
            self._characters -= length
            if isinstance(step, Call):
                step.input = step.input.clipped(_OPENING)
                step.result = step.result.clipped(_OPENING)
            else:
                step.text = step.text.clipped(_OPENING)

    def forget(self, step: Call | Message, thread: Thread) -> None:
        self.calls.pop(step.id, None)
        thread.pending.pop(step.id, None)
        for ids in (self._messages, self._sure, self._guessed):
            ids.discard(step.id)
        self._result_at.pop(step.id, None)
        if alias := self._alias_of.pop(step.id, None):
            self._aliases.pop(alias, None)

    def _start(self, thread: Thread, event: CallStarted) -> None:
        use = event.use
        if known := self.find(event.id) or self._same_call(thread, event):
            call, owner = known
            if owner.agent.id == MAIN and thread is not owner:  # old hooks name no agent
                self._move(call, owner, thread)
            return
        content = use.content.clipped(LONGEST_TEXT)
        call = Call(
            id=event.id,
            tool=use.tool,
            kind=use.kind,
            target=use.target,
            started=event.at,
            input=content,
        )
        if not self._add(thread, call, content):
            return
        self.calls[call.id] = call, thread
        thread.agent.call_count += 1
        if event.guessed:
            self._guessed.add(call.id)
        if event.at < thread.last_ended_at:
            call.outcome = "interrupted"  # unless its result follows
        else:
            thread.pending[call.id] = call
        thread.act(event.at)

    def _add(self, thread: Thread, step: Call | Message, text: Text) -> bool:
        agent = thread.agent
        if agent.dropped_steps and step.started <= agent.steps[0].started:
            return False  # a file that is being read again
        self._count += 1
        step.number = self._count
        insort(agent.steps, step, key=lambda step: step.started)
        if len(agent.steps) > MOST_STEPS:
            self.forget(agent.steps.pop(0), thread)
            agent.dropped_steps += 1
        self._charge(step, text)
        return True

    def _charge(self, step: Call | Message, text: Text) -> None:
        if len(text.text) > _OPENING:
            self._in_full.append((step, len(text.text)))
            self._characters += len(text.text)
            self.shrink(TEXT_BUDGET)

    def _same_call(self, thread: Thread, event: CallStarted) -> tuple[Call, Thread] | None:
        """Pair a guessed call with the reported one, whichever comes first."""
        if not (event.guessed or self._guessed):
            return None
        for step in reversed(thread.agent.steps[-8:]):
            if (
                isinstance(step, Call)
                and (step.id in self._guessed) != event.guessed
                and (step.kind, step.target) == (event.use.kind, event.use.target)
                and (step.ended is None or step.ended >= event.at - 0.05)
            ):
                self._guessed.discard(step.id)
                self._aliases.pop(self._alias_of.get(step.id, ""), None)
                self._aliases[event.id], self._alias_of[step.id] = step.id, event.id
                return step, thread
        return None

    def _move(self, call: Call, old: Thread, new: Thread) -> None:
        old.agent.steps.remove(call)
        old.agent.call_count -= 1
        insort(new.agent.steps, call, key=lambda step: step.started)
        new.agent.call_count += 1
        if old.pending.pop(call.id, None):
            new.pending[call.id] = call
        self.calls[call.id] = call, new
