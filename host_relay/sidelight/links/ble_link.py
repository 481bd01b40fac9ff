"""Dialling a display's Nordic UART service, through bleak."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from weakref import WeakKeyDictionary

from bleak import BleakClient, BleakScanner
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData
from bleak.exc import BleakBluetoothNotAvailableError, BleakDBusError, BleakError

from sidelight.links.pairings import Pairing
from sidelight.links.secure_link import SecureLink, deadline

SERVICE, TO_BOARD, FROM_BOARD = (f"6e40000{n}-b5a3-f393-e0a9-e50e24dcca9e" for n in (1, 2, 3))
SCAN_SECONDS = 5.0
CONNECT_SECONDS = 15.0
HANG_UP_SECONDS = 3.0
_ADAPTER_SECONDS = 10.0
_LONGEST_QUEUE = 512  # notifications
_STALE_BOND = re.compile("authenticat|encrypt|pairing information|key.missing", re.IGNORECASE)

# BlueZ refuses a second scan from one program, and many adapters cannot connect during one.
_adapter_locks: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


class NoBluetooth(OSError):
    """This computer's side is at fault."""


class BleLink:
    name = "ble"

    def __init__(self, device: BLEDevice, simulated: bool) -> None:
        self.simulated = simulated
        self._received: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._client = BleakClient(
            device, lambda _: self._received.put_nowait(None), [SERVICE], timeout=CONNECT_SECONDS
        )

    async def open(self) -> None:
        # Later than bleak's own deadline, since its clearing up can hang as well.
        seconds = CONNECT_SECONDS + HANG_UP_SECONDS
        with _as_os_errors():
            async with deadline(seconds, "it is in range, but connecting takes too long"):
                await self._client.connect()
                await self._client.start_notify(FROM_BOARD, self._hear)

    async def close(self) -> None:
        with suppress(OSError), _as_os_errors():
            await _whole(self._client.disconnect(), HANG_UP_SECONDS)

    async def read(self) -> bytes:
        while (data := await self._received.get()) is None:
            # On Linux, bleak also reports each false start that it made good by itself.
            if not self._client.is_connected:
                raise ConnectionError("it hung up")
        return data

    async def write(self, data: bytes) -> None:
        with _as_os_errors():
            inlet = self._client.services.get_characteristic(TO_BOARD)
            if inlet is None:
                raise OSError("it has no UART service")
            size = inlet.max_write_without_response_size  # which may grow after connecting
            for start in range(0, len(data), size):
                await self._client.write_gatt_char(inlet, data[start : start + size], False)

    def _hear(self, _: object, data: bytearray) -> None:
        if self._received.qsize() < _LONGEST_QUEUE:
            self._received.put_nowait(bytes(data))


async def check_adapter() -> None:
    """Raises NoBluetooth if this computer cannot scan."""
    await _find("", 0.1)


@asynccontextmanager
async def dial_ble(pairing: Pairing) -> AsyncIterator[SecureLink]:
    async with AsyncExitStack() as stack:
        async with _adapter_locks.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
            device = await _find(pairing.name, SCAN_SECONDS)
            if device is None:
                raise OSError("it is off or out of range")
            carrier = BleLink(device, pairing.is_simulated)
            stack.push_async_callback(carrier.close)
            with _noticing_a_bond(device):
                await carrier.open()
        link = SecureLink(carrier)
        with _noticing_a_bond(device):
            await link.shake_hands(bytes.fromhex(pairing.key))
        yield link


async def _find(name: str, seconds: float) -> BLEDevice | None:
    """By name, since macOS hides addresses."""
    found: asyncio.Future[BLEDevice] = asyncio.get_running_loop().create_future()

    def notice(device: BLEDevice, advertisement: AdvertisementData) -> None:
        if name in (advertisement.local_name, device.name) and not found.done():
            found.set_result(device)

    try:
        with _as_os_errors():
            scanner = BleakScanner(notice, [SERVICE])
            try:
                await _whole(scanner.start(), _ADAPTER_SECONDS)
                await asyncio.wait([found], timeout=seconds)
            finally:
                with suppress(OSError, BleakError):  # it never started, or the adapter has gone
                    await _whole(scanner.stop(), _ADAPTER_SECONDS)
    except OSError as error:
        cause = error.__cause__
        if isinstance(cause, BleakBluetoothNotAvailableError):
            reason = str(cause.args[0]).rstrip(".")
        elif error.errno or (isinstance(cause, BleakDBusError) and "ServiceUnknown" in str(cause)):
            reason = "the system's Bluetooth service is not running"
        else:
            reason = str(error)
        raise NoBluetooth(f"this computer cannot use Bluetooth: {reason}") from error
    return found.result() if found.done() else None


async def _whole(step: Awaitable[None], seconds: float) -> None:
    """Put off a cancellation until the step is over. A scan left half started bars all others."""

    async def in_time() -> None:
        async with deadline(seconds, "its adapter does not answer"):
            await step

    task = asyncio.create_task(in_time())
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.shield(asyncio.gather(task, return_exceptions=True))
        raise


@contextmanager
def _noticing_a_bond(device: BLEDevice) -> Iterator[None]:
    """The board keeps no bond, so one made in the system's settings is stale once it restarts."""
    try:
        yield
    except OSError as error:
        is_bonded = isinstance(device.details, dict) and device.details["props"].get("Paired")
        if is_bonded or _STALE_BOND.search(str(error)):
            raise OSError(
                f"{error}. Remove {device.name} from this computer's Bluetooth settings: "
                "Sidelight needs no pairing there"
            ) from error
        raise


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except (BleakError, EOFError) as error:  # the second is D-Bus going away
        raise OSError(str(error) or "Bluetooth has stopped") from error
