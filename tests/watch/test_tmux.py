"""The real commands, in a real tmux of the test's own."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from sidelight.api import published
from sidelight.api.client import post_hook
from tests.support.relay import SIDELIGHT, relay_process, until

pytestmark = [pytest.mark.slow, pytest.mark.needs("tmux")]

COMMAND = shlex.join(SIDELIGHT)
GUIDE = Path(__file__).parents[2] / "docs" / "guides" / "terminal.md"


class Tmux:
    def __init__(self, socket):
        self.command = ["tmux", "-u", "-f", os.devnull, "-S", str(socket)]

    def __call__(self, *arguments):
        return subprocess.check_output([*self.command, *arguments], encoding="utf-8").strip()

    def open(self, command=""):
        self("new-session", "-d", "-x", "140", "-y", "40", "sh")
        self.run(command)

    def run(self, command):
        self("send-keys", "-l", f"{command}\n")

    def sees(self, *texts):
        try:
            until(lambda: all(text in self("capture-pane", "-p") for text in texts))
        except AssertionError:
            raise AssertionError(f"Wanted {texts} in\n{self('capture-pane', '-p')}") from None

    def value(self, name):
        return self("display-message", "-p", f"#{{{name}}}")


def hook(event, **fields):
    body = {"hook_event_name": event, "session_id": "s1", "cwd": "/home/dev/shop-api", **fields}
    post_hook("claude", json.dumps(body).encode())


@pytest.fixture
def tmux(home, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/sh")
    monkeypatch.setenv("COLUMNS", "80")  # which is not the window's width
    monkeypatch.setenv("LANG", "C.UTF-8")
    server = Tmux(home / "tmux")
    yield server
    server("kill-server")
    until(lambda: not published.is_running())


def test_with_no_relay_it_runs_one_and_leaves_the_terminal_as_it_was(tmux, home):
    transcript = home / "it's $(a) transcript.jsonl"
    transcript.write_text('{"words": "from the file"}\n')
    tmux.open(f'PAGER=\'sh -c "cat; read x </dev/tty"\' {COMMAND} watch; echo "left with $?"')
    tmux.sees("No sessions")
    hook("UserPromptSubmit", prompt="Tidy up", transcript_path=str(transcript))
    tmux.sees("1 working", "shop-api", "Tidy up", "o transcript")
    assert tmux.value("window_bell_flag") == "0"

    command = "make \x1b]2;renamed\x07\x1b[2J [b]all"
    hook("PermissionRequest", tool_name="Bash", tool_input={"command": command})
    tmux.sees("1 needs you", "[b]all", "to answer")
    until(lambda: tmux.value("window_bell_flag") == "1")
    assert tmux.value("pane_title") != "renamed"

    tmux("send-keys", "c")
    tmux.sees("Copied")
    assert tmux("show-buffer").startswith("make ")
    tmux("send-keys", "o")
    tmux.sees("from the file")
    tmux.run("")
    tmux.sees("1 needs you")
    tmux("resize-window", "-x", "50")
    tmux.sees("q quit")  # it was in the columns that are gone
    tmux("send-keys", "q")
    tmux.sees("left with 0")
    assert [tmux.value(name) for name in ("alternate_on", "mouse_any_flag")] == ["0", "0"]
    assert not published.is_running()


def test_a_pane_opens_a_session_beside_this_one_and_outlives_the_relay(tmux, home, monkeypatch):
    with monkeypatch.context() as elsewhere:  # the pane must not take this from the server
        elsewhere.setenv("SIDELIGHT_HOME", str(home / "other"))
        tmux.open(f"export SIDELIGHT_HOME={shlex.quote(str(home / 'sidelight'))}")
    with relay_process() as relay:
        relay.hook("UserPromptSubmit", "#S $(x);", "/home/dev/blog", prompt="Add a feed")
        relay.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make"})
        until(lambda: len(relay.states()) == 2)
        tmux.run(f"{COMMAND} watch --pane blog")
        tmux.sees("1 needs you", "Add a feed", "esc back")
        assert (tmux.value("window_panes"), tmux.value("pane_at_left")) == ("2", "0")
    tmux.sees("Relay lost")
    until(published.is_running)  # its own, in the end
    until(lambda: "Relay lost" not in tmux("capture-pane", "-p"))
    tmux("send-keys", "C-c")
    until(lambda: tmux.value("window_panes") == "1")


def test_the_guides_recipe_puts_the_line_in_the_status_bar(tmux, home):
    recipe = re.search(r"set -g status-right .*", GUIDE.read_text(encoding="utf-8"))[0]
    (home / "recipe").write_text(recipe.replace("sidelight", COMMAND))
    inner = Tmux(home / "inner")
    with relay_process() as relay:
        relay.hook("UserPromptSubmit", cwd="/home/dev/#(touch made) #{pid}", prompt="#[fg=red]")
        inner.open()
        try:
            inner("source-file", str(home / "recipe"), ";", "set", "-g", "status-interval", "1")
            tmux.open(f"TMUX= {shlex.join(inner.command)} attach")
            tmux.sees("◐ 1 working")
        finally:
            inner("kill-server")
