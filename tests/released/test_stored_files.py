"""A home as release 0.1.0 left it: settings, keys, hooks for each client, and a service."""

import json

import pytest

from sidelight.links.pairings import paired_displays
from sidelight.settings.store import load_settings
from tests.released.outside import MAKE, recorded, relay, run_hook, until
from tests.support.commands import posix_only, sidelight


@pytest.fixture(autouse=True)
def released_home(home):
    for name, text in recorded("home.json").items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text.replace("@HOME@", home.as_posix()), "utf-8")


def test_settings_open_whole_and_survive_a_change():
    then = recorded("settings.json")
    sidelight("config", "set", "prices.other", "{input = 1, output = 2}")
    assert {key: sidelight("config", "get", key).output for key in then} == then


def test_a_paired_display_keeps_its_key():
    (pairing,) = paired_displays(load_settings().displays.values())
    assert (pairing.id, pairing.radio, pairing.key) == ("a0b1c2d3e4f5", "wifi", "5a" * 32)


@posix_only
def test_hooks_are_removed_whole(home):
    sidelight("hooks", "uninstall", "--yes")
    own = {"model": "opus", "statusLine": {"type": "command", "command": "echo mine"}}
    assert json.loads((home / ".claude/settings.json").read_text()) == own
    assert not (home / ".codex/hooks.json").exists()
    assert not (home / ".config/opencode/plugins/sidelight.js").exists()


@posix_only
@pytest.mark.slow
@pytest.mark.needs("curl")
@pytest.mark.parametrize("client", ["claude", "codex"])
def test_hooks_reach_the_relay_that_the_service_starts(home, client):
    _, _, _, *arguments = recorded("service_command.json")
    with relay(home, *(word.replace("@HOME@", str(home)) for word in arguments)) as running:
        done = run_hook(home, "PermissionRequest", client, **MAKE)
        assert (done.returncode, done.stdout) == (0, b"")
        until(lambda: running.states() == {"s1": "needs_you"})
