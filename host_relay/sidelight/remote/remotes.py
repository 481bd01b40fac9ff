"""The other machines in the settings, joined to this one's fleet."""

import asyncio
from typing import Any

from sidelight.control.held import HeldRequests
from sidelight.live.store import FleetStore
from sidelight.remote.remote import Remote


class Remotes:
    def __init__(self, store: FleetStore, held_requests: HeldRequests) -> None:
        self.by_name: dict[str, Remote] = {}
        self._store = store
        self._held_requests = held_requests

    def counted(self) -> dict[str, Remote]:
        """Those whose tokens and cost are added to ours."""
        return {name: r for name, r in self.by_name.items() if r.settings.count_usage}

    def health(self) -> list[dict[str, Any]]:
        has_own = self._store.fleet.has_own
        return [
            remote.health()
            | {"shared": any(has_own(k.removeprefix(f"{name}/")) for k in remote.machine.sessions)}
            for name, remote in self.by_name.items()
        ]

    async def run(self) -> None:
        tasks: dict[str, asyncio.Task[None]] = {}
        self.by_name.clear()
        async with asyncio.TaskGroup() as group:
            while True:
                settings = self._store.settings
                for name, remote in list(self.by_name.items()):
                    if remote.settings == settings.remotes.get(name):
                        remote.follow_settings()
                    else:
                        tasks.pop(name).cancel()
                        del self.by_name[name]
                for name, wanted in settings.remotes.items():
                    if name not in self.by_name:
                        remote = Remote(
                            name, wanted, self._store, self._held_requests, self._changed
                        )
                        self.by_name[name], tasks[name] = remote, group.create_task(remote.run())
                self._changed()
                await self._store.until(lambda: self._store.settings is not settings)  # noqa: B023

    def _changed(self) -> None:
        machines = {name: remote.machine for name, remote in self.by_name.items()}
        self._store.adopt(machines, [r.week for r in self.counted().values() if r.week])
        # Stale sessions speak for themselves, but a machine with none would go unmissed.
        missing = [name for name, m in machines.items() if m.state == "offline" and not m.sessions]
        self._store.warn("remotes", f"Cannot reach {', '.join(missing)}" if missing else None)
        # Their words may name a file, so only /v1/health gives them.
        troubled = [name for name, remote in self.by_name.items() if remote.warnings]
        advice = f"Run sidelight doctor on {', '.join(troubled)}"
        self._store.warn("trouble elsewhere", advice if troubled else None)
