"""What the command line said."""

from dataclasses import dataclass
from pathlib import Path

DOWNLOAD_SITE = "https://micropython.org"


@dataclass(frozen=True, kw_only=True)
class Flags:
    """None is a question still to be asked."""

    port: str | None = None
    board: str | None = None
    name: str | None = None
    yes: bool = False
    erase: bool = False
    backup: bool | None = None
    image: Path | None = None
    mirror: str = DOWNLOAD_SITE
    optimise: bool = True
    adjust: bool = False
    rotation: int | None = None
    invert: bool | None = None
    color_order: str | None = None
    calibrate: bool | None = None
