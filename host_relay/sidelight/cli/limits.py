"""Finding the usage limits for `usage`, without reading more sessions than it must."""

import time
from contextlib import suppress

import msgspec

from sidelight.api.published import is_running
from sidelight.fleet.model import Limit
from sidelight.settings.schema import Settings

_PATIENCE_SECONDS = 4


def known_limits(settings: Settings) -> list[Limit]:
    """From the relay, or else as it last saved them and as the clients' files have them."""
    if is_running():
        from sidelight.api.client import RelayGone, find_relay

        with suppress(RelayGone):
            if relay := find_relay():
                state = relay.get("/v1/state", timeout=_PATIENCE_SECONDS)
                return msgspec.convert(state["limits"], list[Limit])
    from sidelight.live.once import read_limits

    return read_limits(settings, time.time())
