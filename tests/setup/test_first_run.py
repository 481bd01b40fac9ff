"""The bare command, in a terminal with no desktop."""

import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from sidelight.api import published
from sidelight.settings.store import update_settings
from tests.setup.test_renewal import put_in_place
from tests.support.relay import SIDELIGHT, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a pty and no desktop")


class Terminal:
    def __init__(self, descriptor, process):
        self.descriptor, self.process, self.text = descriptor, process, ""

    def shows(self, words):
        while select.select([self.descriptor], [], [], 0)[0]:
            self.text += os.read(self.descriptor, 65536).decode(errors="replace")
        return words in self.text


@contextmanager
def bare_command(*arguments):
    ours, theirs = os.openpty()
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    environment["TERM"] = "xterm"
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([*SIDELIGHT, *arguments], env=environment, **streams) as process:
        try:
            yield Terminal(ours, process)
        finally:
            process.terminate()
    os.close(ours)
    os.close(theirs)


@pytest.mark.slow
@pytest.mark.parametrize("answer", ["y", "n"])
def test_missing_hooks_are_offered_once_and_then_the_fleet_is_shown(home, answer):
    (home / ".claude").mkdir()
    with bare_command() as terminal:
        until(lambda: terminal.shows("Add Sidelight's hooks"))
        os.write(terminal.descriptor, f"{answer}\n".encode())
        until(lambda: terminal.shows("Press any key"))
        until(lambda: os.write(terminal.descriptor, b" ") and terminal.shows("No sessions"))
        until(lambda: published.is_running())
    assert (home / ".claude" / "settings.json").exists() == (answer == "y")
    assert not published.hook_file("claude").exists()
    with bare_command() as terminal:
        until(lambda: terminal.shows("No sessions"))
        assert not terminal.shows("Add Sidelight's hooks")


@pytest.mark.slow
def test_an_offer_that_was_interrupted_comes_back(home):
    (home / ".claude").mkdir()
    for _ in range(2):
        with bare_command() as terminal:
            until(lambda: terminal.shows("[y/N/d]"))
            terminal.process.send_signal(signal.SIGINT)
            until(lambda: terminal.shows("Aborted"))


@pytest.mark.slow
def test_a_simulators_settings_do_not_count_as_a_display():
    update_settings({("displays", "cyd-1a2b"): {"id": "1a2b", "enrolment": "digest"}})
    with bare_command() as terminal:
        until(lambda: terminal.shows("No sessions"))


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [(), ("doctor",)], ids=["first run", "doctor"])
def test_unsafe_hooks_are_offered_for_renewal(arguments):
    _, path = put_in_place("codex in PowerShell")
    with bare_command(*arguments) as terminal:
        until(lambda: terminal.shows("Renew Sidelight's hooks?"))
        os.write(terminal.descriptor, b"y\n")
        until(lambda: terminal.shows("hooks installed in"))
    assert '"commandWindows"' in path.read_text()
