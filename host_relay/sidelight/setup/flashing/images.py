"""Getting a stock MicroPython image, and checking it before anything is erased."""

import re
import ssl
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import click
import truststore

from sidelight.boards.schema import Board
from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.paths import cache_dir

OLDEST = (1, 28)
_PREFERRED = (1, 29)  # what the firmware is tested on
OFFSETS = {"esp32": 0x1000, "esp32s3": 0, "esp32c3": 0}

_CHIP_IDS = {0: "esp32", 5: "esp32c3", 9: "esp32s3"}
_IMAGE_MAGIC = b"\xe9"
_PARTITION_TABLE = 0x8000
_PARTITION_MAGIC = b"\xaa\x50"
_LARGEST_BYTES = 16 * 1024 * 1024
_TIMEOUT_SECONDS = 30


def download_image(board: Board, site: str) -> Path:
    if not site.lower().startswith(("http://", "https://")):
        raise UserError(f"--mirror must begin with https://, not {site!r}.")
    site = site.rstrip("/")
    page = f"{site}/download/{board.build.partition('-')[0]}/"
    by_hand = f"Download the {board.build} .bin from {page} and pass it with --image."
    name = _best_release(_fetch(page, by_hand).decode(errors="replace"), board.build)
    if name is None:
        wanted = "{}.{}".format(*_PREFERRED)
        raise UserError(f"{page} lists no release of {board.build} from {wanted} on. {by_hand}")
    path = cache_dir() / "micropython" / name
    if not path.exists():
        click.echo(f"Downloading {name}")
        content = _fetch(f"{site}/resources/firmware/{name}", by_hand)
        _check(content, board, name)
        try:
            write_atomically(path, content)
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def check_image(path: Path, board: Board) -> None:
    try:
        with path.open("rb") as file:
            _check(file.read(_LARGEST_BYTES + 1), board, str(path))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


def _best_release(page: str, build: str) -> str | None:
    """The last patch of the tested series, or else of the nearest later one. Never a preview."""
    link = rf"/resources/firmware/({re.escape(build)}-\d{{8}}-v(\d+)\.(\d+)\.(\d+)\.bin)\b"
    releases = [
        ((int(major), int(minor)), -int(patch), str(name))
        for name, major, minor, patch in re.findall(link, page)
        if (int(major), int(minor)) >= _PREFERRED
    ]
    return min(releases)[2] if releases else None


def _fetch(url: str, advice: str) -> bytes:
    # The system's certificates: Python from python.org comes with none on macOS.
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS, context=context) as response:
            content: bytes = response.read(_LARGEST_BYTES + 1)
            if len(content) > _LARGEST_BYTES:
                raise UserError(f"{url} is over 16 MB, too large for a board. {advice}")
            if response.length:
                raise UserError(f"The download of {url} was cut short. Try again.")
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        raise UserError(f"Cannot download {url}: {reason}. {advice}") from error
    return content


def _check(content: bytes, board: Board, name: str) -> None:
    wanted = f"This board needs the .bin file of MicroPython's {board.build} build."
    if len(content) > _LARGEST_BYTES:
        raise UserError(f"{name} is over 16 MB, too large for a board. {wanted}")
    if not content.startswith(_IMAGE_MAGIC):
        raise UserError(f"{name} is not an ESP32 firmware image. {wanted}")
    chip = _CHIP_IDS.get(int.from_bytes(content[12:14], "little"), "another chip")
    if chip != board.mcu:
        raise UserError(f"{name} is for {chip}, not {board.mcu}. {wanted}")
    if not content.startswith(_PARTITION_MAGIC, _PARTITION_TABLE - OFFSETS[board.mcu]):
        raise UserError(f"{name} has no partition table, so it would not start. {wanted}")
    # A custom build may not state its version, and is then checked once it runs.
    banner = re.search(rb"MicroPython v(\d+)\.(\d+)", content)
    if banner and (version := (int(banner[1]), int(banner[2]))) < OLDEST:
        raise UserError(
            "{} is MicroPython {}.{}; Sidelight needs {}.{}.".format(name, *version, *OLDEST)
        )
