"""Sorting a session's activity into turns, each from one prompt to the next."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from sidelight.fleet.model import MAIN, Ending
from sidelight.history.activity import Activity, Charge, Prompt, TurnEnd
from sidelight.history.calls import CallFacts
from sidelight.history.model import IDLE_SECONDS

_SHORTEST_WAIT = 1.0  # less is the client's own delay
_SAME_ENDING_SECONDS = 2.0


@dataclass
class TurnActivity:
    prompt: Prompt
    moments: list[float]  # at which something happened, in order
    calls: list[CallFacts] = field(default_factory=list)
    charges: list[Charge] = field(default_factory=list)
    ends: list[TurnEnd] = field(default_factory=list)

    @property
    def started(self) -> float:
        return self.prompt.at

    @property
    def ended(self) -> float:
        return self.moments[-1]

    def told_ending(self) -> Ending | None:
        """None if the client never said how it ended, or the main thread went on after that."""
        if not self.ends:
            return None
        last = self.ends[-1].at
        later = [call.started for call in self.calls if call.agent == MAIN]
        if any(at > last + _SAME_ENDING_SECONDS for at in later):
            return None
        # A client may note the end of a turn once more, without its cause.
        answered = max(
            (c.at for c in self.charges if c.agent == MAIN and c.tokens.output), default=0
        )
        close = [end for end in self.ends if end.at >= max(last - _SAME_ENDING_SECONDS, answered)]
        return next((end.ending for end in close if end.ending != "stop"), self.ends[-1].ending)

    def waited(self) -> float:
        """Seconds on requests. Two that overlap count once."""
        total, reached = 0.0, self.started
        for start, end in sorted(self._waits()):
            total += max(0.0, min(end, self.ended) - max(start, reached))
            reached = max(reached, end)
        return total

    def asleep(self) -> float:
        """Seconds between an ending and whatever woke the session again."""
        ends = {end.at for end in self.ends}
        gaps = (after - before for before, after in pairwise(self.moments) if before in ends)
        return sum(gap for gap in gaps if gap >= IDLE_SECONDS)

    def _waits(self) -> Iterator[tuple[float, float]]:
        free: dict[str, float] = {}  # an agent's calls queue behind each other
        for call in self.calls:
            asked = call.kind in ("ask", "plan") or call.outcome == "denied"
            start, end = (
                max(call.started, free.get(call.agent, 0)),
                call.ended if asked else call.allowed,
            )
            if end is not None and end - start >= _SHORTEST_WAIT:
                yield start, end
            free[call.agent] = max(call.ended or 0, free.get(call.agent, 0))


def turns_of(activity: Activity) -> list[TurnActivity]:
    own = [prompt for prompt in activity.prompts.values() if prompt.at > activity.copied_until]
    turns = [TurnActivity(p, [p.at]) for p in sorted(own, key=lambda prompt: prompt.at)]
    if not turns:
        return []
    starts = [turn.started for turn in turns]

    def turn_at(at: float) -> TurnActivity | None:
        index = bisect_right(starts, at) - 1
        return turns[index] if index >= 0 else None

    def happened(at: float) -> None:
        if turn := turn_at(at):
            turn.moments.append(at)

    for call in sorted(activity.calls.values(), key=lambda call: call.started):
        if turn := turn_at(call.started):
            turn.calls.append(call)
            turn.moments.append(call.started)
            happened(call.ended or call.started)
    for charge in activity.charges.values():
        if charge.at > activity.copied_until:
            (turn_at(charge.at) or turns[0]).charges.append(charge)
            if charge.tokens.total:
                happened(charge.at)
    for end in sorted(activity.ends, key=lambda end: end.at):
        if turn := turn_at(end.at):
            turn.ends.append(end)
            if end.ending != "interrupt" or turn.charges:  # or else its time may be a guess
                turn.moments.append(end.at)
    for turn in turns:
        turn.moments.sort()
    return turns
