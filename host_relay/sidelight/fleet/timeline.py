"""What has happened lately, across all sessions."""

from collections.abc import Callable

from sidelight.fleet.model import Moment

KEPT = 400


class Timeline:
    def __init__(self) -> None:
        self._moments: dict[tuple[str, str], Moment] = {}
        self._ordered: list[Moment] | None = None

    def note(self, name: str, moment: Moment) -> None:
        """A later note under the same name corrects the earlier."""
        if self._moments.get((moment.session, name)) == moment:
            return
        self._moments[moment.session, name] = moment
        self._ordered = None
        if len(self._moments) > KEPT * 3 // 2:
            self._moments = dict(sorted(self._moments.items(), key=lambda item: item[1].at)[-KEPT:])

    def drop(self, which: Callable[[Moment], bool]) -> None:
        self._moments = {name: each for name, each in self._moments.items() if not which(each)}
        self._ordered = None

    def ordered(self) -> list[Moment]:
        if self._ordered is None:
            self._ordered = sorted(self._moments.values(), key=lambda moment: moment.at)
        return self._ordered
