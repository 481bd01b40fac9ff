"""Every test gets a scratch home, so none can touch the real clients' settings."""

import os
import shutil
import tempfile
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
