import json
import os
import platform
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from serial.tools import list_ports

from sidelight.api import published
from sidelight.boards.bundle import firmware_identity
from sidelight.boards.catalogue import find_board
from sidelight.settings.schema import DisplaySettings, Settings
from sidelight.settings.store import settings_path, update_settings
from sidelight.setup.doctor import examine
from sidelight.setup.doctor.displays import check_displays
from sidelight_fw import wire
from tests.support.commands import posix_only, sidelight, stand_in
from tests.support.flashing import usb_port
from tests.support.relay import until
from tests.support.simulated import running_relay, simulated

pytestmark = [pytest.mark.needs("curl"), posix_only]


def finding(check):
    return next((found for found in examine()[0] if found.check == check), None)


def once(check, words):
    return until(lambda: (found := finding(check)) and words in found.summary and found)


@contextmanager
def named_port():
    """A pseudo-terminal set up as the display `desk`: the board's end, and the port's name."""
    board_end, port = os.openpty()
    # By a link, since another test may be given this terminal's number as soon as it is closed.
    (link := Path.home() / "port").symlink_to(os.ttyname(port))
    name = str(link)
    os.close(port)
    update_settings({("displays", "desk", "port"): name})
    try:
        yield board_end, name
    finally:
        link.unlink()
        os.close(board_end)


def test_a_bare_machine_gets_a_fix_for_each_step(programs):
    (programs / "curl").unlink()
    checks = json.loads(sidelight("doctor", "--json", code=1).stdout)["checks"]
    assert {
        each["check"]: each["status"] for each in checks if each["fix"] and each["check"] != "wsl"
    } == {
        "clients": "warn",
        "curl": "fail",
        "relay": "fail",
        "service": "note",
        "display": "note",
    }
    assert "Install curl" in sidelight("doctor", code=1).stdout


def test_hooks_are_only_called_working_once_one_has_fired(claude_settings):
    with running_relay():
        assert "Not installed" in finding("claude hooks").summary
        sidelight("hooks", "install", "--yes")
        assert finding("claude hooks").status == "ok"
        assert finding("claude events").summary == "No event seen yet"
        assert "reaches the relay" in finding("curl").summary
        command = json.loads(claude_settings.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
        event = b'{"session_id": "a", "hook_event_name": "Stop"}'
        subprocess.run(["sh", "-c", command], input=event, check=True)
        assert once("claude events", "1 seen").status == "ok"
        assert finding("claude files").status == "ok"
        sidelight("doctor")
        published.hook_file("claude").unlink()
        assert finding("curl").status == "fail"


def test_hooks_that_cannot_work_are_told_apart(home, claude_settings, monkeypatch):
    claude_settings.write_text('{"disableAllHooks": true}')
    sidelight("hooks", "install", "--yes")
    assert "disableAllHooks" in finding("claude hooks").fix
    monkeypatch.setenv("SIDELIGHT_HOME", str(home / "moved"))
    assert "Out of date" in finding("claude hooks").summary
    claude_settings.write_text("{")
    assert finding("claude hooks").status == "fail"


def test_codex_hooks_wait_for_trust(home):
    sidelight("hooks", "install", "--yes", "--client", "codex")
    assert "Hooks need review" in finding("codex hooks").fix
    events = "session_start session_end user_prompt_submit pre_tool_use post_tool_use stop "
    events += "permission_request interrupt subagent_start subagent_stop pre_compact post_compact"
    entries = [
        f'[hooks.state."{home}/.codex/hooks.json:{event}:0:0"]\ntrusted_hash = "sha256:0"\n'
        for event in events.split()
    ]
    (home / ".codex" / "config.toml").write_text("".join(entries[1:]))
    assert finding("codex hooks").status == "warn"
    (home / ".codex" / "config.toml").write_text("".join(entries))
    assert finding("codex hooks").status == "ok"


def test_data_that_cannot_be_read_is_named_with_no_relay(home):
    assert finding("data") is None
    database = home / ".local" / "share" / "opencode" / "opencode.db"
    database.parent.mkdir(parents=True)
    database.write_bytes(b"not a database" * 100)
    assert finding("data").status == "warn"
    assert "opencode.db" in sidelight("doctor", code=1).stdout


def test_the_report_counts_losses_and_holds_nothing_private(home, claude_settings):
    transcript = claude_settings.parent / "projects" / "hush" / "a.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text('{"type": "user", "message": {"content": "hush"}}\nhush\n')
    claude_settings.write_text('{"hush": 1, "hush": 2}')
    update_settings(
        {("displays", "hush", "port"): str(home / "hush"), ("clients", "codex", "dirs"): ["~/hush"]}
    )
    with running_relay():
        once("claude files", "Unreadable records: 1")
        reports = [sidelight("doctor", "--json", code=1).stdout]
        assert "hush" in sidelight("doctor", code=1).stdout
        settings_path().write_text('privacy = "hush"')
        assert "privacy must be" in finding("settings").private
        reports.append(sidelight("doctor", "--json", code=1).stdout)
    for report in reports:
        assert json.loads(report)["relay"]["sources"]["claude"]["unreadable_records"] == 1
        assert "hush" not in report
        assert home.name not in report


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists who holds a port")
def test_a_busy_port_names_its_holder():
    with named_port() as (_, name):
        assert finding("port").status == "note"
        descriptor = os.open(name, os.O_RDWR | os.O_NOCTTY)
        assert finding("port").summary == f"Busy: process {os.getpid()} has it open"
        os.close(descriptor)
    assert finding("port").summary == "Not plugged in"


def test_a_forbidden_port_gets_its_fix(monkeypatch):
    with named_port() as (_, name):
        monkeypatch.setattr(
            os, "access", lambda path, *_, **__: path != name
        )  # root may do anything
        assert finding("port").summary == "You may not open it"
        assert any(word in finding("port").fix for word in ("usermod", "udev"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("protocol", "build", "status", "fix"),
    [
        (wire.PROTOCOL, "older", "warn", "sidelight flash"),
        (wire.PROTOCOL - 1, None, "fail", "sidelight flash"),
        (wire.PROTOCOL + 1, None, "fail", "Upgrade Sidelight"),
    ],
)
def test_other_firmware_says_which_end_to_update(protocol, build, status, fix):
    firmware = firmware_identity(find_board("cyd")) | ({"build": build} if build else {})
    hello = {"protocol": protocol, "call": 1, "id": "a", "board": "cyd", "firmware": firmware}
    with named_port() as (board_end, _), running_relay():

        def greet():
            with suppress(OSError):
                os.write(board_end, wire.hello_line(hello))
            return finding("firmware")

        found = until(greet)
    assert found.status == status
    assert fix in found.fix


@pytest.mark.slow
def test_a_running_board_reports_its_firmware_and_heap():
    with running_relay() as relay, simulated("cyd", relay=relay):
        assert once("firmware", "current").status == "ok"
        assert once("heap", "KB free")


def test_inside_wsl_it_gives_the_windows_steps(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "release", lambda: "6.6.87.2-microsoft-standard-WSL2")
    assert "usbipd" in sidelight("doctor", code=1).stdout


def test_a_curl_that_does_not_run_is_noticed(programs):
    stand_in(programs, "curl", "sys.exit(127)")
    assert finding("curl").summary == "Does not run"


@pytest.mark.slow
def test_a_simulator_that_is_closed_is_no_fault():
    with simulated("cyd") as board:
        hello = board.wait_until(lambda: board.wire.hello)
    update_settings({("displays", "sim"): {"id": hello["id"], "theme": "light"}})
    assert finding("display").summary == "None is set up"


def test_a_missing_windows_port_is_not_called_present(monkeypatch):
    monkeypatch.setattr(list_ports, "comports", lambda: [usb_port("COM3")])
    settings = Settings(displays={name: DisplaySettings(port=name) for name in ("com3", "COM4")})
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        found = [each.summary for each in check_displays(settings, None) if each.check == "port"]
    assert found == ["Present; the relay has not connected to it", "Not plugged in"]
