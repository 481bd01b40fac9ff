"""The service, under stand-ins for each system's manager that really start it."""

import json
import os
import plistlib
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import sidelight as package
from sidelight.api import published
from sidelight.api.client import find_relay
from sidelight.errors import UserError
from sidelight.settings.schema import DisplaySettings, Settings
from sidelight.settings.store import load_settings, settings_path
from sidelight.setup import service
from sidelight.setup.doctor.relay import check_service
from sidelight.setup.service import mac_app, managers
from tests.support.commands import posix_only, sidelight, stand_in

pytestmark = posix_only

ANALYZE = shutil.which("systemd-analyze")
# Like the real ones, they start it in / and with none of the shell's variables.
COMMON = """
import ast, os, pathlib, plistlib, re, shlex, subprocess
home = pathlib.Path.home()
with (home / "calls").open("a") as calls:
    print(*sys.argv[1:], file=calls)
def start(command):
    kept = {name: os.environ[name] for name in ("HOME", "PYTHONPATH") if name in os.environ}
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.Popen(command, env=kept, cwd="/", **quiet)
"""
STAND_INS = {
    "systemctl": """
if sys.argv[1:4] == ["--user", "enable", "--now"]:
    unit = (home / ".config/systemd/user" / sys.argv[4]).read_text()
    [line] = [line for line in unit.splitlines() if line.startswith("ExecStart=:")]
    words = [word.replace("%%", "%").encode() for word in shlex.split(line[11:])]
    start([re.sub(rb"\\\\x(..)", lambda byte: bytes.fromhex(byte[1].decode()), w) for w in words])
""",
    "launchctl": """
if sys.argv[1] == "bootstrap":
    start(plistlib.loads(pathlib.Path(sys.argv[3]).read_bytes())["ProgramArguments"])
""",
    "osacompile": """
contents = pathlib.Path(sys.argv[2], "Contents")
(contents / "MacOS").mkdir(parents=True)
(contents / "Info.plist").write_bytes(plistlib.dumps({"CFBundleExecutable": "applet"}))
script = ast.literal_eval(sys.argv[4].splitlines()[1].removeprefix("do shell script "))
(contents / "MacOS" / "applet").write_text("#!/bin/sh\\n" + script)
(contents / "MacOS" / "applet").chmod(0o755)
""",
    "codesign": """
(home / "signed").write_bytes(pathlib.Path(sys.argv[-1], "Contents", "Info.plist").read_bytes())
""",
    "reg": """
value = home / "registry"
if sys.argv[1] == "add":
    value.write_text(sys.argv[sys.argv.index("/d") + 1])
elif not value.exists():
    sys.exit(1)
elif sys.argv[1] == "delete":
    value.unlink()
""",
}


@pytest.fixture(autouse=True)
def system(home, programs, monkeypatch):
    monkeypatch.setenv("SIDELIGHT_HOME", str(home / 'a "b" 5% $c'))
    monkeypatch.setattr(service, "this_manager", managers.Systemd)
    for name, source in STAND_INS.items():
        stand_in(programs, name, COMMON + source)
    yield
    service.uninstall()


def eventually(condition):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(OSError, UserError):
            if found := condition():
                return found
        time.sleep(0.05)
    pytest.fail(f"Timed out. {service.log_path().read_text()}")


def health():
    return eventually(lambda: (relay := find_relay()) and relay.get("/v1/health"))


@pytest.mark.slow
@pytest.mark.parametrize("manager", [managers.Systemd, managers.Launchd, managers.RunKey])
def test_it_starts_with_our_environment_and_goes_without_trace(home, monkeypatch, manager):
    monkeypatch.setattr(service, "this_manager", manager)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "hush")
    transcript = home / "work" / "projects" / "shop" / "a.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text("{}\n")
    assert "Not installed" in sidelight("service", "status", code=1).stdout
    sidelight("service", "install")
    assert eventually(lambda: health()["sources"]["claude"]["files"]) == 1
    assert "Listening on" in sidelight("service", "status").stdout
    assert "hush" not in service.record_path().read_text()
    sidelight("uninstall", "--yes")
    assert not manager().is_installed()
    assert not published.is_running()
    assert not published.hook_file("claude").exists()


@pytest.mark.slow
def test_on_macos_it_runs_in_a_signed_app_that_may_ask_for_the_radios(home, monkeypatch):
    monkeypatch.setattr(service, "this_manager", managers.Launchd)
    assert sidelight("service", "install").stderr == ""
    [program] = plistlib.loads(managers.Launchd().path.read_bytes())["ProgramArguments"]
    assert program in psutil.Process(health()["pid"]).parent().cmdline()
    assert mac_app.path() in Path(program).parents
    needed = {"NSBluetoothAlwaysUsageDescription", "NSLocalNetworkUsageDescription"}
    assert needed < set(plistlib.loads((home / "signed").read_bytes()))
    sidelight("service", "uninstall")
    assert not mac_app.path().exists()


@pytest.mark.slow
def test_on_macos_without_the_app_it_runs_and_says_what_it_cannot_reach(programs, monkeypatch):
    monkeypatch.setattr(service, "this_manager", managers.Launchd)
    stand_in(programs, "codesign", "raise SystemExit('no identity')")
    said = sidelight("service", "install").stderr
    assert "no identity" in said
    assert "Bluetooth" in said
    assert health()
    assert check_service(load_settings()).status == "ok"
    paired = Settings(displays={"shelf": DisplaySettings(id="1a2b", radio="ble")})
    assert "Bluetooth" in check_service(paired).summary


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="names are always Unicode elsewhere")
def test_a_home_that_is_not_utf_8_works_for_hooks_service_and_doctor(home, monkeypatch):
    latin = home / "caf\udce9"
    (latin / ".claude").mkdir(parents=True)
    (latin / ".codex").mkdir()
    monkeypatch.setenv("HOME", str(latin))
    for name in ("SIDELIGHT_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name)
    sidelight("hooks", "install", "--yes")
    sidelight("service", "install")
    assert health()
    for file in (latin / ".claude" / "settings.json", latin / ".codex" / "hooks.json"):
        [group] = json.loads(file.read_text("utf-8"))["hooks"]["UserPromptSubmit"]
        event = b'{"session_id": "a", "hook_event_name": "UserPromptSubmit", "prompt": "Go"}'
        subprocess.run(["sh", "-c", group["hooks"][0]["command"]], input=event, check=True)
    eventually(lambda: all(health()["sources"][name]["hooks"] for name in ("claude", "codex")))
    checks = json.loads(sidelight("doctor", "--json").stdout)["checks"]
    well = {check["check"] for check in checks if check["status"] == "ok"}
    assert {"claude hooks", "claude events", "codex events", "curl", "relay", "service"} <= well
    assert "Running" in sidelight("doctor").stdout + sidelight("service", "status").stdout
    sidelight("uninstall", "--yes")
    assert not (latin / ".claude" / "settings.json").exists()


@pytest.mark.parametrize("trouble", ["raise SystemExit('Failed to connect to bus')", None])
def test_without_a_working_manager_nothing_is_left(programs, trouble):
    (programs / "systemctl").unlink()
    if trouble:
        stand_in(programs, "systemctl", trouble)
    refusal = sidelight("service", "install", code=1).stderr
    assert ("connect to bus" if trouble else "no systemctl") in refusal
    assert not service.is_installed()
    assert not service.record_path().exists()


@pytest.mark.slow
def test_it_waits_for_another_relay_and_for_mended_settings():
    with published.only_relay():
        sidelight("service", "install")
        eventually(lambda: "already running" in service.log_path().read_text())
        settings_path().write_text("privacy = 3")
        eventually(lambda: "privacy must be" in service.log_path().read_text())
    settings_path().write_text("")
    assert health()["pid"] != os.getpid()


@pytest.mark.slow
def test_it_picks_up_an_upgrade(home, monkeypatch):
    copy = home / "site" / "sidelight"
    shutil.copytree(Path(package.__file__).parent, copy)
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
    sidelight("service", "install")
    pid = health()["pid"]
    (copy / "__init__.py").write_text(f"open({json.dumps(str(home / 'new'))}, 'w').close()")
    eventually((home / "new").exists)
    assert health()["pid"] == pid
    assert psutil.pid_exists(pid)


@pytest.mark.slow
def test_the_log_is_bounded():
    service.log_path().parent.mkdir(parents=True)
    script = (
        "from sidelight.setup.service.runner import log, log_to_file; log_to_file()\n"
        "for _ in range(500): log.info('x' * 10_000)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    sizes = [path.stat().st_size for path in service.log_path().parent.glob("relay.log*")]
    assert 2**20 < sum(sizes) <= 2**21


@pytest.mark.skipif(not ANALYZE, reason="systemd is not installed")
def test_systemd_accepts_the_unit(home, programs):
    stand_in(programs, "systemctl", "")
    program = home / "a b 5% $c" / "python"
    program.parent.mkdir()
    program.symlink_to(sys.executable)
    managers.Systemd().install([str(program), 'it\'s "x" \\ %z caf\udce9'])
    verdict = subprocess.run(
        [ANALYZE, "verify", managers.Systemd().path], capture_output=True, text=True
    )
    assert "sidelight.service" not in verdict.stderr
    assert verdict.returncode == 0


@pytest.mark.slow
def test_a_newer_record_is_not_run_and_not_changed(home):
    record, text = home / "service.json", '{"version": 2, "python": "", "environment": {}}'
    record.write_text(text)
    command = [*service.command_line()[:-1], record]
    assert subprocess.run(command, timeout=60).returncode == 0
    assert record.read_text() == text
    assert not service.log_path().exists()


@pytest.mark.slow
def test_a_log_that_cannot_be_opened_stops_nothing():
    service.log_path().mkdir(parents=True)
    sidelight("service", "install")
    assert health()["pid"] != os.getpid()


@pytest.mark.slow
def test_a_path_that_is_not_utf_8_is_kept(monkeypatch):
    monkeypatch.setenv("CODEX_HOME", "/caf\udce9")
    sidelight("service", "install")
    assert service.read_record(service.record_path()).environment["CODEX_HOME"] == "/caf\udce9"


@pytest.mark.slow
def test_a_mistyped_home_in_a_variable_is_kept_as_the_relay_reads_it(monkeypatch):
    monkeypatch.setenv("CODEX_HOME", "~no-such-user")
    sidelight("service", "install")
    kept = service.read_record(service.record_path()).environment["CODEX_HOME"]
    assert kept == str(Path.cwd() / "~no-such-user")
