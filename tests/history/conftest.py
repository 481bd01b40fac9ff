import os
import subprocess
from datetime import UTC, datetime

import pytest


class Repository:
    def __init__(self, path):
        self.path = path
        path.mkdir()
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments, at=None):
        when = datetime.fromtimestamp(at or 1.7e9, UTC).isoformat(timespec="seconds")
        who = ("-c", "user.name=Sam", "-c", "user.email=sam@example.com")
        environment = os.environ | {"GIT_COMMITTER_DATE": when, "GIT_AUTHOR_DATE": when}
        command = ["git", "-C", self.path, *who, *arguments]
        return subprocess.check_output(command, env=environment, text=True).strip()

    def commit(self, message, at, text="new\n"):
        (self.path / "cart.py").write_text(text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, at=at)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repository(home):
    return Repository(home / "shop")
