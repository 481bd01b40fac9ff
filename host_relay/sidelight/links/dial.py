"""Dialling a paired display over its radio."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from sidelight.links.link import Link
from sidelight.links.pairings import Pairing


@asynccontextmanager
async def dial(
    pairing: Pairing, found_at: Callable[[str], None] = lambda _: None
) -> AsyncIterator[Link]:
    """A link to whoever has proved the key, or OSError with the reason."""
    # Imported late, since a relay with no paired display needs neither bleak nor cryptography.
    if pairing.radio == "wifi":
        from sidelight.links.wifi_link import dial_wifi

        async with dial_wifi(pairing) as (link, address):
            found_at(address)
            yield link
    else:
        from sidelight.links.ble_link import dial_ble

        async with dial_ble(pairing) as link:
            yield link
