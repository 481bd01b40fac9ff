import pytest

from sidelight.api.client import find_relay
from sidelight.frontends.web.certificates import make_private_root
from sidelight.settings.store import load_settings, update_settings
from tests.support import web
from tests.support.answering import turn_on_approvals
from tests.support.page_scenes import scene_relay
from tests.support.relay import until


def listening(name):
    return find_relay().get("/v1/health").get("web", {}).get(name)


@pytest.fixture
def relay():
    turn_on_approvals()
    web.turn_on_page()
    with scene_relay() as relay:
        relay.origin = until(lambda: listening("page"))
        yield relay


@pytest.fixture
def open_to_phones(relay):
    """Gives the origin."""

    def turn_on(https):
        if https == "private-root":
            make_private_root("127.0.0.1")
        host = web.HOST if https == "off" else "127.0.0.1"
        values = {"phones": True, "https": https, "host": host}
        update_settings({("web", name): value for name, value in values.items()})
        origin = load_settings().web.phone_origin
        until(lambda: listening("phones") == origin)
        return origin

    return turn_on
