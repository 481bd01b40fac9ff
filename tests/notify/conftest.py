from contextlib import ExitStack

import pytest

from tests.support.commands import sidelight
from tests.support.relay import relay_process, until


@pytest.fixture
def relay_with():
    """Starts a relay with these `notices` settings, once its front end is listening."""
    with ExitStack() as stack:

        def start(**notices):
            for key, value in notices.items():
                sidelight("config", "set", f"notices.{key}", value)
            relay = stack.enter_context(relay_process())
            relay.problems = lambda: relay.client.get("/v1/health").get("notice_problems")
            until(lambda: relay.problems() is not None)
            return relay

        yield start
