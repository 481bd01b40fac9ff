"""Brings the store up to date at low priority, with the relay's settings on standard input."""

import sys

import msgspec
import psutil

from sidelight.errors import UserError
from sidelight.history.fill import update
from sidelight.settings.schema import Settings

# Not the rest: a feed overrides some with values that a settings file may not have.
_NEEDED = ("history", "clients", "prices")

if __name__ == "__main__":
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    given = msgspec.json.decode(sys.stdin.buffer.read())
    try:
        update(msgspec.convert({key: given[key] for key in _NEEDED}, Settings))
    except (UserError, OSError) as error:
        sys.exit(str(error))
