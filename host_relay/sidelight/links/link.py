"""What every link offers."""

from typing import Protocol


class Link(Protocol):
    """Bytes to and from one board. Both calls raise OSError once it is gone."""

    name: str  # "usb", "wifi" or "ble"
    simulated: bool

    async def read(self) -> bytes: ...

    async def write(self, data: bytes) -> None: ...
