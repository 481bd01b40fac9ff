"""Checking each step from client to display. It changes nothing and opens no serial port."""

import platform
from importlib.metadata import version
from typing import Any

from sidelight.errors import UserError
from sidelight.settings.schema import Settings
from sidelight.settings.store import load_settings, settings_path
from sidelight.setup.doctor.clients import check_clients, check_codex_daemon, check_curl, check_data
from sidelight.setup.doctor.displays import check_displays
from sidelight.setup.doctor.finding import Finding
from sidelight.setup.doctor.relay import ask_relay, check_relay, check_service
from sidelight.setup.doctor.remotes import check_remotes
from sidelight.setup.doctor.streamdeck import check_stream_deck
from sidelight.setup.wsl import inside_wsl

_DISPLAY_FACTS = ("board", "link", "simulated", "protocol", "firmware", "can_answer", "heap")


def examine() -> tuple[list[Finding], dict[str, Any]]:
    """The findings, and the facts that a bug report needs beside them."""
    settings, about_settings = _check_settings()
    health, trouble = ask_relay()
    findings = [
        about_settings,
        *check_clients(settings, health),
        *check_data(settings),
        *check_codex_daemon(settings),
        check_curl(relay_runs=health is not None),
        *([trouble] if trouble else check_relay(health)),
        check_service(settings),
        *check_remotes(settings, health),
        *check_stream_deck(health),
        *(() if health and health.get("feed") else check_displays(settings, health)),
    ]
    facts = {
        "version": 1,
        "sidelight": version("sidelight"),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "wsl": inside_wsl(),
        "relay": health and {key: health[key] for key in ("version", "faults", "sources")},
        "displays": [
            {key: display.get(key) for key in _DISPLAY_FACTS}
            for display in (health["displays"] if health else ())
        ],
    }
    return findings, facts


def _check_settings() -> tuple[Settings, Finding]:
    try:
        return load_settings(), Finding("settings", "ok", "Valid", private=str(settings_path()))
    except UserError as error:
        fix = "Mend the file, or reset the key with `sidelight config set KEY default`."
        return Settings(), Finding("settings", "fail", "Cannot be used", fix, str(error))
