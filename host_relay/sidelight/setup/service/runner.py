"""The service's process: a relay that logs to a file, outlasts trouble and follows upgrades."""

import asyncio
import logging
import os
import sys
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path

from filelock import Timeout

import sidelight
from sidelight.concurrency import wait_at_most
from sidelight.errors import UserError
from sidelight.relay.app import Options, run_relay
from sidelight.relay.signals import until_signalled
from sidelight.setup import service
from sidelight.setup.service.tools import start_detached

log = logging.getLogger(__name__)

LOG_BYTES = 1024 * 1024
_LOOK_EVERY_SECONDS = 1.0
_RETRY_SECONDS = 2.0
_SETTLED_LOOKS = 3  # an installer replaces the package file by file


def run_service(record_path: Path) -> None:
    record = service.read_record(record_path)
    if record is None:
        return  # a clean exit, so that the system does not start us again
    for name, value in record.environment.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    try:
        with service.running_lock(timeout=2):
            log_to_file()
            upgraded = until_signalled(partial(_serve, record_path))
    except Timeout:
        return
    if upgraded:
        command = service.command_line()
        if sys.platform == "win32":
            start_detached(command)
        else:
            os.execv(command[0], command)  # keeps the pid that the system watches


def log_to_file() -> None:
    logging.raiseExceptions = False  # a full disk costs only the log
    handler = RotatingFileHandler(
        service.log_path(),
        maxBytes=LOG_BYTES,
        backupCount=1,
        encoding="utf-8",
        errors="replace",
        delay=True,
    )
    logging.basicConfig(
        handlers=[handler], format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S"
    )
    logging.getLogger("sidelight").setLevel(logging.INFO)
    logging.captureWarnings(True)


async def _serve(record_path: Path, stop: asyncio.Event) -> bool:
    """True if it stopped for an upgrade."""
    relay = asyncio.create_task(_keep_relay(stop))
    started_with = latest = _package_stamp()
    looks = 0
    while looks < _SETTLED_LOOKS and not await wait_at_most(stop, _LOOK_EVERY_SECONDS):
        if _stamp(record_path) is None:
            break
        earlier, latest = latest, _package_stamp()
        looks = looks + 1 if latest == earlier and latest not in (None, started_with) else 0
    upgraded = looks == _SETTLED_LOOKS
    log.info("Restarting after an upgrade" if upgraded else "Stopping")
    stop.set()
    await relay
    return upgraded


async def _keep_relay(stop: asyncio.Event) -> None:
    """Broken settings get mended and a relay in a terminal gets closed, so keep trying."""
    problem = None

    def ready(port: int) -> None:
        nonlocal problem
        problem = None
        log.info("Listening on 127.0.0.1:%s", port)

    while not stop.is_set():
        try:
            await run_relay(Options(), stop, ready)
        except Exception as error:
            if problem != repr(error):
                problem = repr(error)
                log.error("Waiting: %s", error, exc_info=not isinstance(error, UserError))
            await wait_at_most(stop, _RETRY_SECONDS)


def _package_stamp() -> object:
    """None while the package is being replaced."""
    package = Path(sidelight.__file__)
    # An installer may link an unchanged file from its cache, but makes the folder anew.
    return _stamp(package) and (_stamp(package), _stamp(package.parent))


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
