"""`status --line`, and `watch --pane` where the multiplexer is a stand-in."""

import json
import subprocess
import sys

import pytest

from sidelight.content.status_line import status_line
from sidelight.settings.store import settings_path
from tests.support import relay as real
from tests.support.commands import posix_only, sidelight, stand_in
from tests.support.content import snapshot

HOSTILE = "#(touch x) #{pid} #[fg=red] $(touch x) `x` %F{1} \\w | bash=x \x1b[2J"


@pytest.mark.parametrize(
    ("scene", "line"),
    [
        ("empty", "○ No sessions"),
        ("one", "◐ 1 working"),
        ("design", "▲ 1 needs you · 2 working · 1 done"),
        ("trouble", "✗ 1 failed · 1 refused · 2 unknown"),
    ],
)
def test_the_line_leads_with_what_is_most_urgent(scene, line):
    assert status_line(snapshot(scene)) == line


def test_the_line_says_when_it_may_not_be_the_whole_truth():
    assert status_line(snapshot("one", warning="No hooks")) == "◐ 1 working · see doctor"
    assert status_line(snapshot("one", loading=True)) == "? Reading sessions"


def test_the_line_says_what_is_wrong_and_still_succeeds():
    assert sidelight("status", "--line").output == "○ No sessions · relay off\n"
    settings_path().parent.mkdir(exist_ok=True)
    settings_path().write_text("[broken")
    assert sidelight("status", "--line").output == "? Run sidelight doctor\n"


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (("status", "--line", "--json"), 2, "--line takes no session and no other option"),
        (("watch",), 1, "This needs a terminal"),
        (("watch", " "), 2, "it is empty"),
        (("watch", "--pane", "nowhere"), 1, "nowhere"),
    ],
)
def test_a_mistake_is_explained(arguments, code, words):
    assert words in sidelight(*arguments, code=code).output


@pytest.mark.slow
def test_the_line_has_none_of_an_agents_text_and_imports_nothing_heavy():
    def run(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "sidelight", *arguments]
        done = subprocess.run(command, capture_output=True, check=True, encoding="utf-8")
        return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    for arguments in (["--help"], ["status"], ["status", "--line"]):
        assert not run(*arguments)[1] & {"textual", "rich", "aiohttp"}
    with real.relay_process() as relay:
        asks = {"tool_name": "Bash", "tool_input": {"command": HOSTILE}}
        relay.hook("PermissionRequest", cwd=f"/home/dev/{HOSTILE}", **asks)
        real.until(lambda: relay.client.get("/v1/watch/line") == "▲ 1 needs you")
        line, modules = run("status", "--line")
    assert line == "▲ 1 needs you\n"
    assert "click" in modules
    assert not modules & {"textual", "asyncio", "sidelight.fleet.reducer"}


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize(
    ("variables", "start"),
    [
        (
            {"ZELLIJ_SESSION_NAME": "work", "WEZTERM_PANE": "7"},
            "zellij --session=work run --direction=right --close-on-exit --name=sidelight",
        ),
        ({"WEZTERM_PANE": "7"}, "wezterm cli split-pane --right --percent=40 --pane-id=7"),
        ({}, None),
    ],
)
def test_a_pane_is_asked_of_the_innermost_multiplexer(
    home, tmp_path, monkeypatch, variables, start
):
    for name in ("zellij", "wezterm"):
        note = f"json.dump([{name!r}, *sys.argv[1:]], open({str(tmp_path / 'ran')!r}, 'w'))"
        stand_in(tmp_path, name, f"import json\n{note}")
    for name, value in {"PATH": str(tmp_path), **variables}.items():
        monkeypatch.setenv(name, value)
    done = real.sidelight("watch", "--pane", "--theme", "light")
    if start is None:
        assert done.returncode == 1 and "inside tmux, zellij and WezTerm" in done.stderr
        return
    ran = json.loads((tmp_path / "ran").read_text())
    assert ran[: ran.index("--")] == start.split()
    assert f"SIDELIGHT_HOME={home / 'sidelight'}" in ran
    assert ran[-4:] == ["-m", "sidelight", "watch", "--theme=light"]
