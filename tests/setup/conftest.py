import shutil
import sys

import pytest


@pytest.fixture(autouse=True)
def programs(home, monkeypatch):
    """A PATH without this machine's clients or service manager."""
    folder = home / "bin"
    folder.mkdir()
    if sys.platform != "win32":
        for name in ("cat", "curl", "head", "sh", "tr"):
            if found := shutil.which(name):
                (folder / name).symlink_to(found)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.chdir(home)
    return folder


@pytest.fixture
def claude_settings(home):
    (home / ".claude").mkdir()
    return home / ".claude" / "settings.json"
