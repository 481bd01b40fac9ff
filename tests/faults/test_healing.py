from random import Random

import pytest

from sidelight.settings.store import settings_path
from tests.faults.mishaps import MISHAPS
from tests.faults.workplace import workplace


@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_glass_comes_to_equal_a_fresh_displays_and_no_setting_is_lost(mishap):
    with workplace(Random(mishap.__name__)) as place:
        mishap(place)
        place.seconds_to_heal()
        assert settings_path().read_bytes() == place.settings
        assert place.relay.client.get("/v1/health")["faults"] == 0
