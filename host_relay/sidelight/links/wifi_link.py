"""Dialling a display over TCP."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from sidelight.links.pairings import PORT, Pairing
from sidelight.links.secure_link import SecureLink, deadline

_LOOK_UP_SECONDS = 6.0  # multicast DNS gives up after five
_CONNECT_SECONDS = 3.0


class TcpLink:
    name = "wifi"

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, simulated: bool
    ) -> None:
        self.simulated = simulated
        self._reader, self._writer = reader, writer

    async def read(self) -> bytes:
        if data := await self._reader.read(4096):
            return data
        raise ConnectionError("it hung up")

    async def write(self, data: bytes) -> None:
        self._writer.write(data)
        await self._writer.drain()


def split_address(address: str) -> tuple[str, int]:
    """Raises ValueError for what is neither HOST nor HOST:PORT."""
    parts = urlsplit(f"//{address.strip()}")
    if not parts.hostname or parts.netloc != address.strip() or "@" in address or parts.port == 0:
        raise ValueError("that is neither HOST nor HOST:PORT")
    return parts.hostname, parts.port or PORT


@asynccontextmanager
async def dial_wifi(pairing: Pairing) -> AsyncIterator[tuple[SecureLink, str]]:
    """Gives the link and the address that answered."""
    usual = [pairing.last_address, f"{pairing.name}.local"]
    failures = []
    for address in filter(None, [pairing.address] if pairing.address else usual):
        try:
            link, writer, found = await _open(pairing, address)
        except (OSError, ValueError) as error:
            failures.append(f"{address}: {_cause(error)}")
            continue
        try:
            yield link, found
        finally:
            writer.transport.abort()
        return
    raise OSError("; ".join(failures))


async def _open(pairing: Pairing, address: str) -> tuple[SecureLink, asyncio.StreamWriter, str]:
    async with deadline(_LOOK_UP_SECONDS, "the name is not known"):
        answers = await asyncio.get_running_loop().getaddrinfo(
            *split_address(address), family=socket.AF_INET, type=socket.SOCK_STREAM
        )
    host, port = map(str, answers[0][4][:2])
    async with deadline(_CONNECT_SECONDS, "it does not answer"):
        reader, writer = await asyncio.open_connection(host, int(port))
    try:
        link = SecureLink(TcpLink(reader, writer, pairing.is_simulated))
        await link.shake_hands(bytes.fromhex(pairing.key))
    except BaseException:
        writer.transport.abort()
        raise
    return link, writer, host if int(port) == PORT else f"{host}:{port}"


def _cause(error: Exception) -> str:
    if isinstance(error, socket.gaierror):
        return "the name is not known"
    if isinstance(error, ConnectionRefusedError):
        return "nothing listens there"
    return "it cannot be reached" if getattr(error, "errno", None) else str(error)
