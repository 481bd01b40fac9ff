"""Brings the store up to date at low priority. The relay runs this, so that it never lags."""

import sys

import psutil

from sidelight.errors import UserError
from sidelight.history.fill import update
from sidelight.settings.store import load_settings

if __name__ == "__main__":
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    try:
        update(load_settings())
    except (UserError, OSError) as error:
        sys.exit(str(error))
