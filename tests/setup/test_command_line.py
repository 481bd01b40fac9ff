"""What all commands share."""

import subprocess
import sys

import pytest

from sidelight.cli import COMMANDS
from tests.support.commands import posix_only, sidelight


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(name):
    assert f" {name} [OPTIONS]" in sidelight(name, "-h").stdout


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean 'status'?" in sidelight("stauts", code=2).stderr


def test_windows_leaves_a_tilde_for_whoever_it_is_meant_for():
    script = (
        "import click.core, types; from sidelight.cli import main\n"
        "click.core.os = types.SimpleNamespace(**{**vars(click.core.os), 'name': 'nt'}); main()"
    )
    arguments = ["config", "set", "remotes.box.command", "~/bin/feed"]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert sidelight("config", "get", "remotes.box.command").stdout == '["~/bin/feed"]\n'


@posix_only
def test_a_file_that_cannot_be_used_is_named(home):
    log = home / "sidelight" / "state" / "relay.log"
    log.mkdir(parents=True)
    for entry in (
        ".config/systemd/user/sidelight.service",
        "Library/LaunchAgents/local.sidelight.relay.plist",
    ):
        (home / entry).mkdir(parents=True)
    assert f"Cannot use {log}" in sidelight("service", "status", code=1).stderr
