"""The long form of tests/faults: one relay and display meet mishap after mishap, seeded."""

import statistics
from random import Random
from subprocess import DEVNULL

from benchmarks.rigs.scratch import scratch_home
from benchmarks.rows import Row
from sidelight.settings.store import settings_path
from tests.faults.mishaps import IN_THE_COMPUTER, ON_THE_LINK, clock_jumps_back
from tests.faults.workplace import workplace
from tests.support.micropython import find_or_install

_TARGET_SECONDS = 5
_LINKS = {"usb": "USB", "wifi": "WiFi", "ble": "BLE"}


def measure(quick: bool = False) -> list[Row]:
    return [_row(link, rounds=1 if quick else 3) for link in _LINKS]


def _row(link: str, rounds: int) -> Row:
    random = Random(link)
    mishaps = (ON_THE_LINK + IN_THE_COMPUTER * (link == "usb")) * rounds
    random.shuffle(mishaps)
    # A known limit: after it, a restart reads the transcripts' lines by their dates.
    mishaps.sort(key=lambda mishap: mishap is clock_jumps_back)
    healings: list[tuple[float, str]] = []
    with scratch_home(), workplace(random, link, find_or_install(), log=DEVNULL) as place:
        for mishap in mishaps:
            mishap(place)
            healings.append((place.seconds_to_heal(), mishap.__name__.replace("_", " ")))
            place.trouble()  # ends those that last
        kept = settings_path().read_bytes() == place.settings
    slowest, which = max(healings)
    usual = statistics.median(seconds for seconds, _ in healings)
    figure = f"{usual:.1f} s usually, at worst {slowest:.1f} s ({which})"
    return Row(
        f"Healing after {len(mishaps)} faults, by {_LINKS[link]}",
        figure if kept else f"{figure}; a setting was lost",
        f"{_TARGET_SECONDS} s",
        kept and slowest <= _TARGET_SECONDS,
    )
