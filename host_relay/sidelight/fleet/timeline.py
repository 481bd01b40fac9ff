"""What has happened lately, across all sessions."""

import math

from sidelight.fleet.model import Moment

KEPT = 400


class Timeline:
    def __init__(self) -> None:
        self._moments: dict[str, dict[str, Moment]] = {}  # by session, then by name
        self._count = 0
        self._ordered: list[Moment] | None = None

    def note(self, name: str, moment: Moment) -> None:
        """A later note under the same name corrects the earlier."""
        moments = self._moments.setdefault(moment.session, {})
        if moments.get(name) == moment:
            return
        self._count += name not in moments
        moments[name] = moment
        self._ordered = None
        if self._count > KEPT * 3 // 2:
            named = [item for moments in self._moments.values() for item in moments.items()]
            self._moments, self._count = {}, 0
            for kept in sorted(named, key=lambda item: item[1].at)[-KEPT:]:
                self.note(*kept)

    def drop(self, session: str, until: float = math.inf) -> None:
        moments = self._moments.pop(session, {})
        self._count -= len(moments)
        self._ordered = None
        for name, moment in moments.items():
            if moment.at > until:
                self.note(name, moment)

    def ordered(self) -> list[Moment]:
        if self._ordered is None:
            moments = (moment for named in self._moments.values() for moment in named.values())
            self._ordered = sorted(moments, key=lambda moment: moment.at)
        return self._ordered
