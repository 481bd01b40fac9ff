"""Checks of the relay and of the service that starts it."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sidelight.api.client import find_relay
from sidelight.errors import UserError
from sidelight.settings.schema import Settings
from sidelight.setup import service
from sidelight.setup.doctor.finding import Finding

Health = dict[str, Any]  # from GET /v1/health

_RESTART = "Restart the relay. `sidelight service install` restarts the service."


def ask_relay() -> tuple[Health | None, Finding | None]:
    try:
        relay = find_relay()
        return relay.get("/v1/health") if relay else None, None
    except UserError as error:
        return None, Finding("relay", "fail", "Runs but does not answer", _RESTART, str(error))


def check_relay(health: Health | None) -> Iterator[Finding]:
    if health is None:
        yield Finding(
            "relay", "fail", "Not running", "Run `sidelight`, or `sidelight service install`."
        )
        return
    if health["version"] == version("sidelight"):
        summary = "Running, as another machine's feed" if health.get("feed") else "Running"
        yield Finding("relay", "ok", "Reading history" if health["loading"] else summary)
    else:
        summary = f"Runs version {health['version']}, but {version('sidelight')} is installed"
        yield Finding("relay", "warn", summary, _RESTART)
    if health["watch_problem"]:
        summary = "Cannot watch the clients' files, so it polls them, which is slower"
        fix = "Check their permissions. On Linux, raise fs.inotify.max_user_watches."
        yield Finding("relay", "warn", summary, fix, health["watch_problem"])
    if health["faults"]:
        summary = f"Events skipped after an error of its own: {health['faults']}"
        yield Finding("relay", "warn", summary, "Please report this, with the error in its log.")


def check_service(settings: Settings) -> Finding:
    if not service.is_installed():
        return Finding(
            "service",
            "note",
            "Not installed",
            "`sidelight service install` starts the relay at login.",
        )
    fix = "Run `sidelight service install` again."
    record = service.read_record(service.record_path())
    if record is None or not Path(record.python).exists():
        return Finding("service", "fail", "Belongs to a Sidelight that is no longer there", fix)
    if not service.is_running():
        return Finding("service", "warn", "Installed but stopped", fix, str(service.log_path()))
    if service.lacks_mac_app() and any(display.radio for display in settings.displays.values()):
        summary = "Runs as plain Python, which macOS keeps from Bluetooth and the local network"
        return Finding("service", "warn", summary, f"{fix} Or run `sidelight` in a terminal.")
    return Finding("service", "ok", "Running", private=str(service.log_path()))
