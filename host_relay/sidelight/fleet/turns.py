"""A session's turns, and how each ended."""

from bisect import bisect_right, insort

from sidelight.fleet.events import Finished, Prompted
from sidelight.fleet.model import Turn
from sidelight.fleet.thread import Thread, knows_more, shifted

_MOST_TURNS = 300
_SAME_PROMPT_SECONDS = 2.0  # old clients give a prompt no id that hook and file share
_SAME_ENDING_SECONDS = 0.5


class Turns:
    def __init__(self, turns: list[Turn]) -> None:
        self._turns = turns
        self._reports: dict[str, set[str]] = {}  # the ways each was told
        self._endings: list[Finished] = []

    def at(self, moment: float) -> Turn | None:
        index = self._index(moment)
        return self._turns[index] if index >= 0 else None

    def start(self, event: Prompted) -> tuple[Turn, bool]:
        """The turn, and whether this report of it is news."""
        turn = self._same_turn(event)
        if turn is None:
            turn = Turn(id=event.id, prompt=event.text.first_line, started=event.at)
            insort(self._turns, turn, key=lambda turn: turn.started)
            self._settle(self._index(event.at) - 1)
            self._settle(self._index(event.at))
        reports = self._reports.setdefault(turn.id, set())
        news = event.via not in reports
        reports.add(event.via)
        if len(self._turns) > _MOST_TURNS:
            self.drop_until(self._turns[0].started)
        return turn, news

    def end(self, event: Finished) -> None:
        if event not in self._endings[-8:]:
            insort(self._endings, event, key=lambda ending: ending.at)
            del self._endings[: -4 * _MOST_TURNS]
            self._settle(self._index(event.at))

    def follow(self, main: Thread) -> None:
        """The newest turn goes on for as long as the main thread does."""
        if self._turns:
            turn, end = self._turns[-1], main.end
            if main.running:
                turn.ended = turn.ending = None
            elif end and end.at >= turn.started:
                turn.ended, turn.ending = end.at, end.ending

    def drop_until(self, moment: float) -> None:
        while self._turns and self._turns[0].started <= moment:
            self._reports.pop(self._turns.pop(0).id, None)

    def shift(self, seconds: float) -> None:
        self._endings = [shifted(ending, seconds) for ending in self._endings]
        for turn in self._turns:
            turn.started += seconds
            turn.ended = turn.ended and turn.ended + seconds

    def _index(self, moment: float) -> int:
        return bisect_right(self._turns, moment, key=lambda turn: turn.started) - 1

    def _same_turn(self, event: Prompted) -> Turn | None:
        if event.id in self._reports:
            return next(turn for turn in reversed(self._turns) if turn.id == event.id)
        for turn in self._turns[-3:]:
            close = abs(turn.started - event.at) < _SAME_PROMPT_SECONDS
            other_way = event.via not in self._reports[turn.id]
            if close and other_way and turn.prompt == event.text.first_line:
                return turn
        return None

    def _settle(self, index: int) -> None:
        if index < 0:
            return
        turn = self._turns[index]
        following = self._turns[index + 1].started if index + 1 < len(self._turns) else None
        best: Finished | None = None
        for end in self._endings[bisect_right(self._endings, turn.started, key=lambda e: e.at) :]:
            if following is not None and end.at >= following:
                break
            told = end.ending not in ("recovered", "exit")
            later = best is not None and told and end.at - best.at > _SAME_ENDING_SECONDS
            if best is None or later or knows_more(end, best):
                best = end
        if best:
            turn.ended, turn.ending = best.at, best.ending
        elif following is not None:
            turn.ended, turn.ending = following, "next_prompt"
