"""Where the clients' files are looked for."""

import json
import shutil
from pathlib import Path

from tests.support.commands import sidelight

PROJECTS = Path(__file__).parents[1] / "captures/claude-code/simple/home/projects"


def test_claudes_former_directory_is_read_but_gets_no_hooks(home, monkeypatch):
    former = home / ".config/claude"
    shutil.copytree(PROJECTS, former / "projects")

    def sessions():
        return json.loads(sidelight("status", "--all", "--json").output)["sessions"]

    assert sessions() == []  # a directory is named
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    assert len(sessions()) == 1
    sidelight("hooks", "install", "--client", "claude", "--yes")
    assert (home / ".claude/settings.json").exists() and not (former / "settings.json").exists()
