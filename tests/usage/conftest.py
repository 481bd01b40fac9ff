import time

import pytest


@pytest.fixture
def zone():
    """Sets the local time zone."""
    if not hasattr(time, "tzset"):
        pytest.skip("Windows cannot change a process's time zone")

    monkeypatch = pytest.MonkeyPatch()

    def move_to(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield move_to
    monkeypatch.undo()
    time.tzset()
