"""Hooks as version 0.1 wrote them, on Windows and elsewhere."""

import json
from pathlib import Path, PurePosixPath

import pytest

from sidelight.settings.store import load_settings
from sidelight.setup import hooks
from sidelight.setup.doctor.clients import check_clients
from sidelight.sources import hook_commands, hook_table
from tests.support.commands import sidelight

RELEASED = json.loads(Path(__file__).with_name("released_hooks.json").read_bytes())


def put_in_place(name):
    client = name.split()[0]
    [path] = hooks.hook_files(client, load_settings())
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(RELEASED[name]))
    return client, path


@pytest.mark.parametrize("name", ["claude in sh", "claude in PowerShell", "codex in PowerShell"])
def test_unsafe_hooks_are_named_and_replaced_whole(name):
    client, path = put_in_place(name)
    assert list(hooks.due_for_renewal(load_settings())) == [(client, path)]
    [finding] = check_clients(load_settings(), None)
    assert (finding.status, finding.summary.split(":")[0]) == ("warn", "Unsafe")
    sidelight("hooks", "install", "--yes")
    assert list(hooks.due_for_renewal(load_settings())) == []
    assert "/dev/" not in path.read_text("utf-8").replace("/dev/null", "")
    assert "powershell" not in path.read_text("utf-8")


@pytest.mark.parametrize("name", RELEASED)
def test_they_can_be_removed(name):
    _, path = put_in_place(name)
    sidelight("uninstall", "--yes")
    own = {"statusLine": {"type": "command", "command": "echo 'mine'"}}
    assert json.loads(path.read_bytes()) == (own if name == "claude in sh" else {})


def test_codex_commands_that_were_safe_stay_as_codex_trusts_them():
    put_in_place("codex in sh")
    assert list(hooks.due_for_renewal(load_settings())) == []
    run = PurePosixPath("/home/dev/.local/state/sidelight/run")
    wiring = hook_commands.Wiring(run / "codex.curl", run / "codex.json", run / "answers", False)
    now = [hook_commands.for_login_shell(kind, wiring) for kind in ("report", "ask")]
    assert now == hook_table.commands(json.dumps(RELEASED["codex in sh"]))
