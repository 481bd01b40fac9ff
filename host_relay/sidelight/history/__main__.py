"""Brings the store up to date at low priority, with the relay's settings on standard input."""

import sys

import msgspec
import psutil

from sidelight.errors import UserError
from sidelight.history.fill import update
from sidelight.settings.schema import Settings

if __name__ == "__main__":
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    try:
        update(msgspec.json.decode(sys.stdin.buffer.read(), type=Settings))
    except (UserError, OSError) as error:
        sys.exit(str(error))
