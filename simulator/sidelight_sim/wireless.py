"""A simulated board as `sidelight pair` leaves a real one."""

import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from sidelight.errors import UserError
from sidelight.links.pairings import BOARD_FILE, Pairing, RadioName, board_file
from sidelight_sim.device import Device


@contextmanager
def paired(device: Device, radio: RadioName) -> Iterator[Pairing]:
    """Enter before the device starts. For BLE, this process's bleak gets a BlueZ to find it by."""
    router = device.air.router
    with ExitStack() as stack:
        if radio == "ble":
            if sys.platform != "linux" or not shutil.which("dbus-daemon"):
                raise UserError("Simulating Bluetooth needs Linux, and dbus-daemon on the PATH.")
            from sidelight_sim.bluez import private_bluez

            in_range = stack.enter_context(private_bluez()).in_range
            in_range.append(device.air)
            stack.callback(in_range.remove, device.air)
        address = router.address if radio == "wifi" else None
        pairing = Pairing(device.chip.unique_id.hex(), radio, secrets.token_hex(32), address)
        path = device.root / BOARD_FILE
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(board_file(pairing, router.ssid, router.password))
        yield pairing
