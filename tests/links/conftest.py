import pytest

from tests.flashing.conftest import root, usb  # noqa: F401


@pytest.fixture(autouse=True)
def watchful(monkeypatch):
    monkeypatch.setattr("sidelight.frontends.board.ports.LOOK_EVERY_SECONDS", 0.05)
