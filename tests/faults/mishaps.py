"""What goes wrong beside a desk. Each is over when it returns, unless it cannot be cured."""

import errno
import shutil
import threading
import time

import psutil

from sidelight.paths import cache_dir
from sidelight.settings.store import settings_path
from tests.faults.noisy_line import damaged

_LONGER_THAN_AN_ACKNOWLEDGEMENT = 20  # bytes


def bytes_dropped_flipped_and_repeated(place):
    share = place.random.choice([0.002, 0.02, 0.2])
    place.line.alter = lambda data, _: damaged(data, place.random, share)
    place.work_for(place.random.uniform(1, 4))
    place.line.alter = lambda data, _: data


def board_reset_mid_frame(place):
    """Its tick counter then wraps two seconds later."""
    _in_the_next_frame(place, place.board.reset)


def board_unplugged_mid_frame(place):
    board, by_cable = place.board, place.link == "usb"
    _in_the_next_frame(place, board.unplug if by_cable else board.lose_power)
    place.work_for(place.random.uniform(0.2, 2))
    if by_cable:
        board.plug()
    else:
        board.reset()


def relay_killed(place):
    _in_the_next_frame(place, place.kill_relay)
    place.work_for(place.random.uniform(0, 2))
    place.start_relay()


def disk_full(place):
    _disk_fails(place, errno.ENOSPC)


def disk_read_only(place):
    _disk_fails(place, errno.EROFS)


def cache_corrupt(place):
    files = [path for path in cache_dir().rglob("*") if path.is_file() and path.suffix != ".mpy"]
    assert files
    running = place.random.random() < 0.5
    if not running:
        place.kill_relay()
    for path in files:
        with path.open("r+b") as file:
            file.write(damaged(path.read_bytes(), place.random, 0.01))
    if not running:
        place.start_relay()


def settings_corrupt(place):
    cut = place.random.randrange(len(place.settings))
    ruined = place.settings[:cut] + place.random.choice([b"\xff\xfe", b"\n[[", b"\0" * 99])
    settings_path().write_bytes(ruined)
    place.shows("settings file has an error")
    place.work()
    assert "job" not in place.shows("Running")["1"][2]  # privacy is on meanwhile
    assert settings_path().read_bytes() == ruined
    settings_path().write_bytes(place.settings)


def config_directory_appears_later(place):
    place.kill_relay()
    shutil.rmtree(place.claude_dir)
    place.start_relay()
    place.board.wait_for_view(lambda view: "job" not in str(view))


def config_directory_cannot_be_watched(place):
    place.kill_relay()
    place.trouble(unwatchable=True)
    place.start_relay()
    place.board.wait_until(lambda: place.relay.client.get("/v1/health")["watch_problem"])


def clock_jumps_forward(place):
    place.clock_error += place.random.choice([90, 3600, 40 * 86400])
    place.trouble()


def clock_jumps_back(place):
    place.clock_error -= place.random.choice([90, 3600, 40 * 86400])
    place.age = 0  # or its next lines would be dated before those that came earlier
    place.trouble()


def host_sleeps(place):
    relay = psutil.Process(place.relay.process.pid)
    relay.suspend()
    try:
        time.sleep(place.random.uniform(1, 5))
        place.clock_error += place.random.choice([0, 8 * 3600])
        place.trouble()
    finally:
        relay.resume()


ON_THE_LINK = [
    bytes_dropped_flipped_and_repeated,
    board_reset_mid_frame,
    board_unplugged_mid_frame,
    relay_killed,
    host_sleeps,
]
IN_THE_COMPUTER = [
    disk_full,
    disk_read_only,
    cache_corrupt,
    settings_corrupt,
    config_directory_appears_later,
    config_directory_cannot_be_watched,
    clock_jumps_forward,
    clock_jumps_back,
]


def _in_the_next_frame(place, strike):
    cut = threading.Event()

    def alter(data, from_board):
        if cut.is_set():
            return b""
        if from_board or len(data) < _LONGER_THAN_AN_ACKNOWLEDGEMENT:
            return data
        cut.set()
        return data[: place.random.randrange(1, len(data))]

    place.line.alter = alter
    place.work()
    place.board.wait_until(cut.is_set, "a frame")
    strike()
    place.line.alter = lambda data, _: data


def _disk_fails(place, failure):
    place.trouble(disk=failure)
    place.shows(place.work())
