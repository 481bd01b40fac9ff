import tomllib

import pytest

from sidelight.settings.store import load_settings, settings_path, update_settings
from tests.support.commands import sidelight


@pytest.mark.parametrize(
    ("key", "typed", "printed"),
    [
        ("approvals", "true", "true"),
        ("Approvals", "ON", "true"),
        ("approval-wait-seconds", "45", "45"),
        ("notices.mode", "Off", "off"),
        ("notices.quiet_hours", "22:00-07:30", "22:00-07:30"),
        ("displays.desk.rotation", "270", "270"),
        ("displays.desk.id", "0012", "0012"),
        ("displays.my desk.projects", "shop, café", '["shop", "café"]'),
        ("displays.desk.projects", '["a,b"]', '["a,b"]'),
        ("clients.claude.dirs", r"C:\Users\new", r'["C:\\Users\\new"]'),
    ],
)
def test_what_is_set_can_be_read(key, typed, printed):
    sidelight("config", "set", key, typed)
    assert sidelight("config", "get", key).stdout == printed + "\n"


def test_a_model_name_may_hold_dots():
    sidelight("config", "set", "prices.gpt-5.5", "{input = 1, output = 8}")
    sidelight("config", "set", "prices.gpt-5.5.input", "1.25")
    price = load_settings().prices["gpt-5.5"]
    assert (price.input, price.output) == (1.25, 8)


def test_the_whole_list_is_valid_toml():
    update_settings({("displays", "my desk", "id"): "a"})
    listed = tomllib.loads(sidelight("config", "get").stdout)
    assert listed["displays"]["my desk"]["brightness"] == 80


@pytest.mark.parametrize(
    ("key", "typed", "message"),
    [
        ("aprovals", "true", "Did you mean approvals?"),
        ("aprovals", "default", "Did you mean approvals?"),
        ("approvals", "maybe", "must be true or false"),
        ("approvals.x", "1", "no setting approvals.x"),
        ("displays.desk.brightness", "-5", "from 1 to 100, not -5"),
        ("displays.desk.them", "dark", "Did you mean displays.desk.theme?"),
        ("displays.desk.name", "new", "no display desk"),
        ("displays.desk.port", "\udcff", "not valid text"),
        ("clients.claude.dirs", ".claude-work", "whole paths"),
        ("notices", "off", "is a table of: mode"),
        ("prices.x.input", "3", "prices.x.output is missing"),
        ("version", "0", "not a choice"),
        ("displays.desk.enrolment", "ab", "hold on its own screen"),
        ("displays.desk", '{enrolment = "ab"}', "hold on its own screen"),
        ("displays", '{desk = {enrolment = "ab"}}', "hold on its own screen"),
    ],
)
def test_a_mistake_is_named_and_saves_nothing(key, typed, message):
    assert message in sidelight("config", "set", key, typed, code=1).stderr
    assert not settings_path().exists()


def test_an_enrolment_survives_a_new_name_and_can_be_revoked():
    update_settings({("displays", "cyd-1a2b"): {"id": "1a2b", "enrolment": "digest"}})
    sidelight("config", "set", "displays.cyd-1a2b.name", "desk")
    assert {name: each.enrolment for name, each in load_settings().displays.items()} == {
        "desk": "digest"
    }
    sidelight("config", "set", "displays.desk.enrolment", "default")
    assert (load_settings().displays["desk"].id, load_settings().displays["desk"].enrolment) == (
        "1a2b",
        None,
    )


def test_a_mistyped_display_name_is_pointed_out():
    update_settings({("displays", "desk", "id"): "a"})
    assert sidelight("config", "set", "displays.desk.theme", "dark").stderr == ""
    assert "Others: desk" in sidelight("config", "set", "displays.dsek.theme", "dark").stderr


@pytest.mark.parametrize(
    ("text", "key", "typed"),
    [
        ("privacy = 3", "privacy", "false"),
        ("privcy = true", "privcy", "default"),
        ("Privacy = true", "Privacy", "default"),
    ],
)
def test_set_can_mend_a_bad_file(text, key, typed):
    settings_path().parent.mkdir()
    settings_path().write_text(f"approvals = true\n{text}\n")
    sidelight("config", "set", key, typed)
    assert load_settings().approvals
