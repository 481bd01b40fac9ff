"""Each client's steerer, made once its source is open."""

from collections.abc import Callable, Mapping
from pathlib import Path

from sidelight.fleet.model import Session
from sidelight.live.reader import Reader
from sidelight.live.store import FleetStore
from sidelight.sources.base import Source
from sidelight.sources.steering import Pane, Steerer, SteeringContext


class Steerers:
    def __init__(
        self,
        store: FleetStore,
        readers: Mapping[str, Reader],
        anyone_enrolled: Callable[[], bool],
        answers_dir: Path,
    ) -> None:
        self._store = store
        self._readers = readers
        self._anyone_enrolled = anyone_enrolled
        self._answers_dir = answers_dir
        self._made: dict[str, tuple[Source, Steerer | None]] = {}

    def of(self, client: str) -> Steerer | None:
        """None while answering is off, so that none is even imported."""
        reader = self._readers[client]
        if (source := reader.source) is None or not self._store.settings.approvals:
            return None
        if client not in self._made or self._made[client][0] is not source:
            context = SteeringContext(
                source,
                reader.dirs,
                self._answers_dir,
                self._store.apply,
                self._store.changed,
                _find_pane,
                self._could_be_asked,
            )
            self._made[client] = source, reader.client.steerer(context)
        return self._made[client][1]

    def _could_be_asked(self) -> bool:
        return self._store.settings.approvals and self._anyone_enrolled()


def _find_pane(session: Session) -> Pane | None:
    from sidelight.control.terminals import find_pane

    return find_pane(session)
