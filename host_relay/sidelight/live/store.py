"""The running relay's fleet and settings, and telling the other parts when they change."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from msgspec.structs import replace

from sidelight.content.snapshot import Snapshot
from sidelight.errors import UserError
from sidelight.fleet.changes import Changes
from sidelight.fleet.events import Event
from sidelight.fleet.machines import Machine
from sidelight.fleet.reducer import Fleet
from sidelight.history.model import Task
from sidelight.live.listeners import Listeners
from sidelight.live.totals import joined_week
from sidelight.settings.schema import Settings
from sidelight.settings.store import reload_settings
from sidelight.sources.base import Diagnostics
from sidelight.usage.prices import Prices
from sidelight.usage.summary import Week

log = logging.getLogger(__name__)


class FleetView(Protocol):
    """What a front end may know. It reads the fleet only through snapshots."""

    @property
    def settings(self) -> Settings: ...

    def snapshot(self, privacy: bool = False) -> Snapshot:
        """Redacted if the setting or `privacy` says so."""

    def changes_since(self, revision: int) -> Changes: ...

    def watching(self, wake: Callable[[], object]) -> AbstractContextManager[None]:
        """Call `wake` when anything changes: the fleet, settings, offers, warnings or totals."""

    def warn(self, topic: str, text: str | None) -> None:
        """Tell the user, on every screen, of a fault in this front end. None withdraws it."""


class FleetStore:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.settings_problem: str | None = None
        self.fleet = Fleet(Prices(settings.prices).cost)
        self.loading = True  # until the files have been read once
        self.own_week: Week | None = None
        self.week: Week | None = None  # with those of other machines
        self.tasks: list[Task] = []  # of the last days, from history
        self.marks_revision = 0  # rises when the user reads, dismisses or mutes a session
        self.failures = Listeners[[str]]()  # of acts that were taken but reached no agent
        self.diagnostics = Diagnostics()
        self._ticked_at = 0.0
        self._file_settings = settings
        self._privacy_was_on = settings.privacy
        self._override: Callable[[Settings], Settings] = lambda settings: settings
        self._reloading = asyncio.Lock()
        self._other_weeks: list[Week] = []
        self._warnings: dict[str, str] = {}
        self._watchers = Listeners[[]]()

    @property
    def warnings(self) -> list[str]:
        """What is wrong with the relay's own parts, in a few words each."""
        return list(self._warnings.values())

    def snapshot(self, privacy: bool = False) -> Snapshot:
        return Snapshot(
            now=time.time(),
            sessions=self.fleet.sessions,
            limits=self.fleet.limits,
            timeline=self.fleet.timeline,
            week=self.week,
            tasks=self.tasks,
            privacy=privacy or self.settings.privacy,
            loading=self.loading,
            warning=self._warnings.get("settings") or next(iter(self._warnings.values()), None),
            unreadable=self.fleet.warnings,
        )

    def changes_since(self, revision: int) -> Changes:
        return self.fleet.changes_since(revision)

    def watching(self, wake: Callable[[], object]) -> AbstractContextManager[None]:
        return self._watchers.listening(wake)

    def changed(self) -> None:
        self._watchers.tell()

    def marks_changed(self) -> None:
        self.marks_revision += 1
        self.changed()

    async def until(self, condition: Callable[[], object]) -> None:
        news = asyncio.Event()
        with self.watching(news.set):
            while not condition():
                news.clear()
                await news.wait()

    def apply(self, events: list[Event]) -> None:
        if not events:
            return
        if time.time() < self._ticked_at:  # the clock was set back, and these must not seem older
            self._let_time_pass()
        for event in events:
            with self.surviving_faults():
                self.fleet.apply(event)
        self.changed()

    def tick(self) -> list[str]:
        """Let time pass, and return the keys of the sessions that have left."""
        revision = self.fleet.revision
        self._let_time_pass()
        pruned = self.fleet.prune(time.time())
        if self.fleet.revision != revision:
            self.changed()
        return pruned

    def _let_time_pass(self) -> None:
        self._ticked_at = time.time()
        with self.surviving_faults():
            self.fleet.tick(self._ticked_at)

    def warn(self, topic: str, text: str | None) -> None:
        """None withdraws that topic's warning. It must name no prompt, command or path."""
        if self._warnings.get(topic) != text:
            self._warnings.pop(topic, None)
            if text:
                self._warnings[topic] = text
            self.changed()

    def adopt(self, machines: dict[str, Machine], weeks: list[Week]) -> None:
        self.fleet.adopt(machines)
        self._other_weeks = weeks
        self.set_week(self.own_week)

    def set_tasks(self, tasks: list[Task]) -> None:
        if tasks != self.tasks:
            self.tasks = tasks
            self.changed()

    def set_week(self, own: Week | None) -> None:
        self.own_week, self.week = own, own and joined_week(own, self._other_weeks)
        self.changed()

    def override_settings(self, override: Callable[[Settings], Settings]) -> None:
        """Pass the file's settings through this, now and after each change."""
        self._override = override
        self.use_settings(self._file_settings)

    async def reload_settings(self) -> None:
        async with self._reloading:
            try:
                settings, warning = await asyncio.to_thread(reload_settings, self._privacy_was_on)
                self.settings_problem, self._privacy_was_on = None, settings.privacy
            except UserError as error:
                settings = replace(self._file_settings, privacy=True, approvals=False)
                warning = "The settings file has an error"
                self.settings_problem = str(error)
                log.warning("Privacy is on and answering is off until this is mended. %s", error)
            self.use_settings(settings)
            self.warn("settings", warning)

    def use_settings(self, settings: Settings) -> None:
        before, self._file_settings = self.settings, settings
        self.settings = self._override(settings)
        if self.settings.prices != before.prices:
            self.fleet.reprice(Prices(self.settings.prices).cost)
        self.changed()

    @contextmanager
    def surviving_faults(self) -> Iterator[None]:
        """Clients change weekly. What we trip over costs that record, and `doctor` counts it."""
        try:
            yield
        except Exception:
            self.diagnostics.note_fault()
