import socket
import sys

import pytest
from serial.tools import list_ports

from sidelight.links.pairings import PORT

needs_bluez = [
    pytest.mark.skipif(sys.platform != "linux", reason="the Bluetooth stand-in is BlueZ's"),
    pytest.mark.needs("dbus-daemon"),
]


@pytest.fixture(params=["wifi", pytest.param("ble", marks=needs_bluez)])
def link(request):
    return request.param


@pytest.fixture(params=["cpython", "micropython"])
def interpreter(request):
    return request.getfixturevalue("micropython") if request.param == "micropython" else None


@pytest.fixture(autouse=True)
def hosts(monkeypatch):
    """The network's names, each of a simulated router. No other is ever looked up or dialled."""
    routers, real = {}, socket.getaddrinfo

    def look_up(host, port, *rest, **options):
        if port == PORT and host in routers:
            host, port = routers[host].address.split(":")
        elif port == PORT or host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real(host, port, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(list_ports, "comports", list)
    return routers


@pytest.fixture
def private_bluez():
    from sidelight_sim.bluez import private_bluez

    with private_bluez() as stand_in:
        yield stand_in


@pytest.fixture(params=[pytest.param("bluez", marks=needs_bluez)])
def bluez(private_bluez):
    """The same, and it marks the test."""
    return private_bluez
