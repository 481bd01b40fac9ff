import pytest

from tests.support import web
from tests.support.answering import turn_on_approvals
from tests.support.page_scenes import scene_clock, scene_relay


@pytest.fixture
def relay():
    turn_on_approvals()
    web.turn_on_page()
    with scene_clock(), scene_relay() as relay:
        yield relay


@pytest.fixture
def page():
    """A phone that is not yet signed in. An error in a script fails the test."""
    with web.chromium() as browser:
        page, errors = browser.new_page(**web.PHONE, color_scheme="dark"), []
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("console", lambda it: it.type == "error" and errors.append(it.text))
        yield page
    assert [error for error in errors if "net::ERR_" not in error] == []  # the relay may stop first
