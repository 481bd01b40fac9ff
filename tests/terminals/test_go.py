import json
import os
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from sidelight.cli import main
from sidelight.cli.go import most_pressing
from tests.remote.far import Far
from tests.support.relay import relay_process, until


def register(pid, project, status, ago):
    """As a running Claude Code does."""
    folder = Path(os.environ["CLAUDE_CONFIG_DIR"], "sessions")
    folder.mkdir(parents=True, exist_ok=True)
    entry = {"pid": pid, "sessionId": f"id-{project}", "cwd": f"/home/dev/{project}"}
    entry |= {"status": status, "statusUpdatedAt": (time.time() - ago) * 1000}
    (folder / f"{pid}.json").write_text(json.dumps(entry))


def go(*arguments):
    result = CliRunner().invoke(main, ["go", *arguments])
    return result.exit_code, result.output.strip()


def test_go_finds_the_longest_wait_or_the_named_session(start, commands):
    commands.add("code")
    assert go() == (1, "Error: No session needs you, and none is unread.")
    register(start(TERM_PROGRAM="vscode"), "blog", "waiting", 5)
    register(start(TERM_PROGRAM="vscode"), "shop", "waiting", 50)
    register(start(), "docs", "busy", 90)
    assert go() == go("blog") == (0, "Raised its VS Code window.")
    assert commands.ran == ["code /home/dev/shop", "code /home/dev/blog"]
    assert go("docs") == (1, "Error: It has no window on this computer.")
    assert go("nothing")[0] == 1


def test_without_a_request_the_newest_unread_that_has_a_terminal_is_chosen():
    def done(since, unread=True, terminal="tmux"):
        state = {"state": "done", "since": since, "unread": unread}
        return state | {"terminal": terminal, "machine": None, "stale_since": None}

    on_silent_machine = done(0) | {"state": "needs_you", "machine": "far", "stale_since": 1}
    sessions = [done(1), done(2), done(3, unread=False), done(4, terminal=None), on_silent_machine]
    assert most_pressing(sessions)["since"] == 2


@pytest.mark.slow
@pytest.mark.needs("tmux")
def test_a_remote_sessions_pane_is_selected_through_the_feed(home, tmux):
    tmux.pane("new-session")
    pane, pid = tmux.pane("new-window")
    far = Far(home / "far")
    with far.there():
        register(pid, "shop", "waiting", 5)
    far.add()
    with relay_process() as relay:
        until(lambda: relay.states() == {"id-shop": "needs_you"}, 90)
        assert go() == (0, "Selected its tmux pane. No terminal is attached to that tmux.")
    assert tmux("display-message", "-p", "#{pane_id}") == pane
