"""The relay with no hooks, following the clients' files."""

import shutil
import time

from sidelight.settings.store import settings_path, update_settings
from tests.support.claude_session import Story
from tests.support.relay import relay_process, until


def writer(directory, id="s1"):
    story = Story(directory, id=id)
    story.play.now = time.time() - 30
    return story


def test_a_config_directory_that_appears_later_or_is_made_anew_is_followed(home):
    with relay_process() as relay:
        assert relay.states() == {}
        story = writer(home / ".claude")
        story.user("Fix the cart")
        until(lambda: relay.states() == {"s1": "working"})
        story.finish()
        until(lambda: relay.states() == {"s1": "done"})
        shutil.rmtree(home / ".claude")
        writer(home / ".claude", "s2").user("Again")
        until(lambda: relay.states().get("s2") == "working")


def test_broken_settings_change_nothing_and_a_new_directory_is_taken_up(home):
    writer(home / "work").user("Fix the cart")
    with relay_process() as relay:
        settings_path().write_text("approvals = [")
        assert "settings.toml" in until(lambda: relay.client.get("/v1/health")["settings_problem"])
        assert settings_path().read_text() == "approvals = ["
        settings_path().unlink()
        update_settings({("clients", "claude", "dirs"): [str(home / "work")]})
        until(lambda: relay.states() == {"s1": "working"})
