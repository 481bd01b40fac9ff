import pytest
from serial.tools import list_ports


@pytest.fixture(autouse=True)
def usb(monkeypatch):
    """What is plugged in. No test sees this computer's own ports, or its proxy."""
    ports = []
    monkeypatch.setattr(list_ports, "comports", lambda *_: list(ports))
    monkeypatch.setenv("no_proxy", "*")
    return ports


@pytest.fixture
def root(home):
    """A simulated board's files."""
    return home / "board"
