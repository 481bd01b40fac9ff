"""One of each mishap. How long healing takes is measured in benchmarks/faults.py."""

from random import Random

import pytest

from sidelight.settings.store import settings_path
from tests.faults.mishaps import IN_THE_COMPUTER, ON_THE_LINK
from tests.faults.workplace import workplace

BLE = pytest.param("ble", marks=pytest.mark.needs("dbus-daemon"))


def heals(mishap, link):
    """The glass comes to equal a fresh display's, and no setting is lost."""
    with workplace(Random(mishap.__name__), link) as place:
        mishap(place)
        place.seconds_to_heal()
        assert settings_path().read_bytes() == place.settings
        assert place.relay.client.get("/v1/health")["faults"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("link", ["usb", "wifi", BLE])
@pytest.mark.parametrize("mishap", ON_THE_LINK)
def test_each_link_heals(mishap, link):
    heals(mishap, link)


@pytest.mark.slow
@pytest.mark.parametrize("mishap", IN_THE_COMPUTER)
def test_the_relay_outlasts_trouble_in_its_computer(mishap):
    heals(mishap, "usb")
