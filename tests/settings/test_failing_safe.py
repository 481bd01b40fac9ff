"""Whatever becomes of the settings file, privacy stays on and answering goes off."""

import pytest

from sidelight.errors import UserError
from sidelight.live.store import FleetStore
from sidelight.settings.store import load_settings, settings_path, update_settings

WHOLE = "# mine\nversion = 1\nprivacy = true\napprovals = true\n"
DAMAGE = [None, b"\0" * 40, b"\xff\xfe", *(WHOLE[:cut].encode() for cut in (0, 3, 19, 24, 31))]


def damage(content):
    settings_path().unlink() if content is None else settings_path().write_bytes(content)


@pytest.fixture
async def store():
    settings_path().parent.mkdir(parents=True)
    settings_path().write_text(WHOLE)
    store = FleetStore(load_settings())
    await store.reload_settings()
    return store


@pytest.mark.parametrize("content", DAMAGE, ids=repr)
async def test_while_the_relay_runs(store, content):
    damage(content)
    await store.reload_settings()
    snapshot = store.snapshot()
    assert (snapshot.privacy, store.settings.approvals) == (True, False) and snapshot.warning
    settings_path().write_text("privacy = false\napprovals = true")
    await store.reload_settings()
    assert (store.snapshot().privacy, store.settings.approvals, store.warnings) == (False, True, [])


@pytest.mark.parametrize("content", DAMAGE, ids=repr)
async def test_at_the_next_start(store, content):
    damage(content)
    try:
        settings = load_settings()
    except UserError as refusal:
        assert "settings.toml" in str(refusal)
    else:
        assert (settings.privacy, settings.approvals) == (True, False)


async def test_a_broken_file_hides_text_only_until_it_is_mended():
    update_settings({("approvals",): True})
    store = FleetStore(load_settings())
    for text, privacy in (("approvals = tr", True), ("approvals = true", False)):
        settings_path().write_text(text)
        await store.reload_settings()
        assert (store.settings.privacy, store.settings.approvals) == (privacy, not privacy)


def test_another_change_does_not_turn_privacy_off_but_a_reset_does():
    update_settings({("privacy",): True})
    settings_path().unlink()
    update_settings({("follow_subagents",): True})
    assert load_settings().privacy
    update_settings({("privacy",): None})
    assert not load_settings().privacy
