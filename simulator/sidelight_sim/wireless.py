"""A simulated board as `sidelight pair` leaves a real one."""

import secrets
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from sidelight.errors import UserError
from sidelight.links.pairings import BOARD_FILE, Pairing, RadioName, board_file
from sidelight.links.secure_link import LONGEST_LINE, directions
from sidelight.programs import find_program
from sidelight_fw.wire import LineReader
from sidelight_sim.device import Device, Listener
from sidelight_sim.wiretap import Wiretap


@contextmanager
def paired(device: Device, radio: RadioName) -> Iterator[Pairing]:
    """Enter before the device starts. For BLE, this process's bleak gets a BlueZ to find it by."""
    router = device.air.router
    with ExitStack() as stack:
        if radio == "ble":
            daemon = find_program("dbus-daemon")
            if sys.platform != "linux" or not daemon:
                raise UserError("Simulating Bluetooth needs Linux, and dbus-daemon on the PATH.")
            from sidelight_sim.bluez import private_bluez

            in_range = stack.enter_context(private_bluez(daemon)).in_range
            in_range.append(device.air)
            stack.callback(in_range.remove, device.air)
        address = router.address if radio == "wifi" else None
        pairing = Pairing(device.chip.unique_id.hex(), radio, secrets.token_hex(32), address)
        path = device.root / BOARD_FILE
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(board_file(pairing, router.ssid, router.password))
        device.wiretaps.append(Wiretap())
        device.air.listeners.append(Decrypter(pairing.key, device.wiretaps[-1]))
        yield pairing


class Decrypter:
    """Hears the air with the pairing key, and passes on what each connection's frames hold."""

    def __init__(self, key: str, listener: Listener) -> None:
        self._key, self._listener = bytes.fromhex(key), listener
        self._readers: dict[tuple[object, bool], LineReader] = {}
        self._greetings: dict[tuple[object, bool], bytes] = {}
        self._directions: dict[object, Any] = {}

    def __call__(self, data: bytes, from_board: bool, connection: object) -> None:
        end = (connection, from_board)
        for line in self._readers.setdefault(end, LineReader(LONGEST_LINE)).feed(data):
            with suppress(ValueError, KeyError):  # a stranger's
                if end in self._greetings:
                    plain = self._directions[connection][from_board].unseal(line)
                    self._listener(plain, from_board)
                    continue
                self._greetings[end] = line
                relays = self._greetings[connection, False]
                if from_board:
                    self._directions[connection] = directions(self._key, relays, line)
