"""A stand-in for BlueZ on a private D-Bus daemon, so that unmodified bleak finds simulated boards.

It enforces the MTU. It says nothing of radio timing, or of macOS and Windows.
"""

import asyncio
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dbus_fast import Message, MessageType, Variant
from dbus_fast.aio import MessageBus

from sidelight.relay.background import in_background
from sidelight_sim.air import Air
from sidelight_sim.modules.bluetooth import (
    NOTIFY,
    WRITE,
    WRITE_WITHOUT_RESPONSE,
    Central,
    Characteristic,
)

_BUS_VARIABLE = "DBUS_SYSTEM_BUS_ADDRESS"
_BUS_CONFIG = """<busconfig><listen>unix:path={}</listen><auth>EXTERNAL</auth>
<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
</policy></busconfig>"""
_HCI = "/org/bluez/hci0"
_ADAPTER, _DEVICE = "org.bluez.Adapter1", "org.bluez.Device1"
_SERVICE, _CHARACTERISTIC = "org.bluez.GattService1", "org.bluez.GattCharacteristic1"
_MANAGER = "org.freedesktop.DBus.ObjectManager"
_FLAGS = {WRITE_WITHOUT_RESPONSE: "write-without-response", WRITE: "write", NOTIFY: "notify"}
_SIGNATURES = {bool: "b", str: "s", list: "as", bytes: "ay"}
_ODD_SIGNATURES = {"Adapter": "o", "Device": "o", "Service": "o", "RSSI": "n", "MTU": "q"}
_LONGEST_VALUE = 512
_SCAN_EVERY_SECONDS = 0.1


class _Refusal(Exception):
    """BlueZ's name for the error, and its words."""


class BlueZ:
    """One computer's Bluetooth. Its attributes may be changed from any thread."""

    def __init__(self) -> None:
        self.in_range: list[Air] = []
        self.mtu = 517  # what it asks for
        self.has_adapter = self.powered = True
        self.bonded = False  # as after pairing in the system's settings, and a reset of the board
        self.false_starts = 0  # connections to come that fail as they are made
        self.hangs_on: set[str] = set()  # methods that it never answers
        self.on_call: dict[str | None, Callable[[], object]] = {}  # by method
        self._objects: dict[str, tuple[str, dict[str, Any]]] = {}
        self._boards: dict[str, Air] = {}
        self._centrals: dict[str, Central] = {}
        self._notifying: set[str] = set()
        self.scanners: set[str] = set()

    async def serve(self, address: str, stop: asyncio.Event, ready: Callable[[Any], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._bus = await MessageBus(address).connect()
        self._bus.add_message_handler(self._answer)
        await self._bus.request_name("org.bluez")
        ready(None)
        while not stop.is_set():
            self._follow_adapter()
            if self.scanners:
                self._scan()
            await asyncio.sleep(_SCAN_EVERY_SECONDS)
        for central in self._centrals.values():
            central.on_disconnection = lambda: None
            central.on_notification = lambda handle, data: None
            central.disconnect()
        self._bus.disconnect()
        await self._bus.wait_for_disconnect()  # type: ignore[no-untyped-call]

    def _answer(self, call: Message) -> Message | bool | None:
        if call.message_type != MessageType.METHOD_CALL:
            return None
        path = call.path or "/"
        if watcher := self.on_call.get(call.member):
            watcher()
        if call.member in self.hangs_on:
            return True
        if call.member == "GetManagedObjects":
            self._follow_adapter()
            objects = {path: _interfaces(*entry) for path, entry in self._objects.items()}
            return Message.new_method_return(call, "a{oa{sa{sv}}}", [objects])
        if self._objects.get(path, [None])[0] != call.interface:
            return Message.new_error(call, "org.freedesktop.DBus.Error.UnknownObject", path)
        try:
            self._run_method(call, path)
        except _Refusal as refusal:
            return Message.new_error(call, f"org.bluez.Error.{refusal.args[0]}", refusal.args[1])
        return Message.new_method_return(call)

    def _run_method(self, call: Message, path: str) -> None:
        match call.member:
            case "SetDiscoveryFilter":
                pass
            case "StartDiscovery":
                if call.sender in self.scanners:
                    raise _Refusal("InProgress", "Operation already in progress")
                self.scanners.add(call.sender)
            case "StopDiscovery":
                self.scanners.discard(call.sender)
            case "Connect":
                self._connect(path)
            case "Disconnect":
                if central := self._centrals.get(path):
                    central.disconnect()
            case "StartNotify" if "notify" in self._objects[path][1]["Flags"]:
                self._notifying.add(path)
            case "WriteValue":
                self._write(path, bytes(call.body[0]), call.body[1]["type"].value == "command")
            case _:
                raise _Refusal("NotSupported", "Operation is not supported")

    def _follow_adapter(self) -> None:
        if self.has_adapter and _HCI not in self._objects:
            self._add(_HCI, _ADAPTER, Powered=self.powered, Roles=["central", "peripheral"])
        elif self.has_adapter and self._objects[_HCI][1]["Powered"] != self.powered:
            self._change(_HCI, Powered=self.powered)
        elif not self.has_adapter:
            self._remove(_HCI)
        if not (self.has_adapter and self.powered):
            self.scanners.clear()
        for path, central in list(self._centrals.items()):
            if not (self.has_adapter and self.powered and self._boards[path] in self.in_range):
                central.disconnect()

    def _scan(self) -> None:
        for air in list(self.in_range):
            if not (advertisement := air.nimble and air.nimble.advertisement):
                continue
            address = (id(air) % 2**48).to_bytes(6).hex(":").upper()
            path = f"{_HCI}/dev_{address.replace(':', '_')}"
            self._boards[path] = air
            if path not in self._objects:
                names = dict.fromkeys(("Name", "Alias"), advertisement.name)
                states = dict.fromkeys(("Connected", "ServicesResolved", "Paired"), False)
                self._add(path, _DEVICE, Address=address, Adapter=_HCI, UUIDs=[], **names, **states)
            self._change(path, RSSI=-50, UUIDs=advertisement.services, Paired=self.bonded)

    def _connect(self, path: str) -> None:
        if self.false_starts:
            self.false_starts -= 1
            self._change(path, Connected=True)
            self._change(path, Connected=False)
            raise _Refusal("Failed", "le-connection-abort-by-local")
        air = self._boards[path]
        nimble = air.nimble if air in self.in_range and not self.bonded else None
        if not nimble or not (central := nimble.connect(self.mtu)):
            raise _Refusal("Failed", "br-connection-canceled" if self.bonded else "Host is down")
        self._centrals[path] = central
        service = f"{path}/service0001"
        soon = self._loop.call_soon_threadsafe

        def notify(handle: int, data: bytes) -> None:
            if (outlet := f"{service}/char{handle:04x}") in self._notifying:
                self._change(outlet, Value=data)

        def part() -> None:
            del self._centrals[path]
            self._change(path, ServicesResolved=False, Connected=False)
            self._remove(service)

        central.on_notification = lambda handle, data: soon(notify, handle, data)
        central.on_disconnection = lambda: soon(part)
        self._change(path, Connected=True)
        for handle, characteristic in nimble.characteristics.items():
            if service not in self._objects:
                self._add(service, _SERVICE, UUID=characteristic.service, Device=path, Primary=True)
            self._add_characteristic(service, handle, characteristic, central.mtu)
        self._change(path, ServicesResolved=True)

    def _add_characteristic(self, service: str, handle: int, it: Characteristic, mtu: int) -> None:
        flags = [name for bit, name in _FLAGS.items() if it.flags & bit]
        path = f"{service}/char{handle:04x}"
        self._add(path, _CHARACTERISTIC, UUID=it.uuid, Service=service, Flags=flags, MTU=mtu)

    def _write(self, path: str, data: bytes, unacknowledged: bool) -> None:
        central = self._centrals[path.partition("/service")[0]]
        needed = _FLAGS[WRITE_WITHOUT_RESPONSE if unacknowledged else WRITE]
        if needed not in self._objects[path][1]["Flags"]:
            raise _Refusal("NotSupported", "Operation is not supported")
        if len(data) > (central.mtu - 3 if unacknowledged else _LONGEST_VALUE):
            raise _Refusal("Failed", "Failed to initiate write")
        central.write(int(path[-4:], 16), data)

    def _add(self, path: str, interface: str, **properties: Any) -> None:
        self._objects[path] = (interface, properties)
        body = [path, _interfaces(interface, properties)]
        self._bus.send(Message.new_signal("/", _MANAGER, "InterfacesAdded", "oa{sa{sv}}", body))

    def _change(self, path: str, **changes: Any) -> None:
        if path in self._objects:
            interface, properties = self._objects[path]
            properties.update(changes)
            body = [interface, _interfaces(interface, changes)[interface], []]
            signal = ("org.freedesktop.DBus.Properties", "PropertiesChanged", "sa{sv}as", body)
            self._bus.send(Message.new_signal(path, *signal))

    def _remove(self, root: str) -> None:
        for path in sorted((path for path in self._objects if path.startswith(root)), reverse=True):
            self._notifying.discard(path)
            body = [path, [self._objects.pop(path)[0]]]
            self._bus.send(Message.new_signal("/", _MANAGER, "InterfacesRemoved", "oas", body))


def _interfaces(interface: str, properties: dict[str, Any]) -> dict[str, dict[str, Variant]]:
    return {
        interface: {
            name: Variant(_ODD_SIGNATURES.get(name) or _SIGNATURES[type(value)], value)
            for name, value in properties.items()
        }
    }


_running: list[BlueZ] = []


@contextmanager
def private_bluez(daemon: str = "dbus-daemon") -> Iterator[BlueZ]:
    """Within the block, bleak in this process talks to the stand-in. Nested blocks share one."""
    if _running:
        yield _running[0]
        return
    bluez = BlueZ()
    with _private_bus(daemon) as address, in_background(lambda *rest: bluez.serve(address, *rest)):
        # For good: a relay that outlasts the block must not turn to the computer's own Bluetooth.
        os.environ[_BUS_VARIABLE] = address
        _running.append(bluez)
        try:
            yield bluez
        finally:
            _running.clear()


@contextmanager
def _private_bus(program: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="sidelight-") as folder:
        config = Path(folder, "bus.conf")
        config.write_text(_BUS_CONFIG.format(Path(folder, "bus")))
        command = [program, f"--config-file={config}", "--nofork", "--print-address"]
        with subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,  # the terminal's Ctrl-C is meant for the simulator
        ) as daemon:
            try:
                assert daemon.stdout
                if not (address := daemon.stdout.readline().strip()):
                    raise OSError("dbus-daemon did not start")
                yield address
            finally:
                daemon.terminate()
