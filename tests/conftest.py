"""Every test gets a scratch home, so none can touch the real clients' settings."""

import ast
import os
import shutil
import signal
import sys
import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

# A shell's background job ignores Ctrl-C, and would pass that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

if sys.version_info < (3, 12, 2):
    # CPython's gh-106905: parsing breaks if threads switch during it, as they can in Hypothesis's
    # callback for garbage collection. Each simulated board parses in a thread of its own.
    def _parse_in_turn(*arguments, _parse=ast.parse, _turn=threading.RLock(), **options):  # noqa: B008
        with _turn:
            return _parse(*arguments, **options)

    ast.parse = _parse_in_turn


@pytest.fixture(autouse=True)
def home(monkeypatch):
    # Not tmp_path, which is too long for a Unix socket's name.
    path = Path(tempfile.mkdtemp(prefix="sl-")).resolve()
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "HOME": path,
        "USERPROFILE": path,
        "CLAUDE_CONFIG_DIR": path / ".claude",
        "CODEX_HOME": path / ".codex",
        "XDG_DATA_HOME": path / ".local" / "share",
        "SIDELIGHT_HOME": path / "sidelight",
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={path / 'no-bus'}",
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={path / 'no-bus'}",
        "SDL_VIDEODRIVER": "dummy",
        "SDL_AUDIODRIVER": "dummy",
    }.items():
        monkeypatch.setenv(name, str(value))
    yield path
    shutil.rmtree(path, ignore_errors=True)


@pytest.fixture(scope="session")
def micropython():
    """The path of a real MicroPython 1.29."""
    from tests.support.micropython import find_or_install

    return find_or_install()


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        missing = [program for program in marker.args if not shutil.which(program)]
        if missing:
            give_up = pytest.fail if os.environ.get("SIDELIGHT_REQUIRE_TOOLS") else pytest.skip
            give_up(f"needs {', '.join(missing)}; .ci/run installs them")
