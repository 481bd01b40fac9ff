"""The files through which hooks and commands find a running relay."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from sidelight.api.console import on_console_close
from sidelight.errors import UserError
from sidelight.paths import in_utf8, run_dir

VERSION = 1
_LONGEST_SOCKET_PATH = 100  # bytes; macOS allows 103


def hook_file(client: str) -> Path:
    """Options for `curl -K`. Without it curl exits at once, so a hook costs nothing."""
    return run_dir() / f"{client}.curl"


def hook_json(client: str) -> Path:
    """The same for a plugin."""
    return run_dir() / f"{client}.json"


def answers_dir() -> Path:
    """Decisions reach a hook as files, which only this user can write."""
    return run_dir() / "answers"


def control_file() -> Path:
    return run_dir() / "relay.json"


def socket_path() -> Path | None:
    path = run_dir() / "relay.sock"
    usable = sys.platform != "win32" and len(bytes(path)) <= _LONGEST_SOCKET_PATH
    return path if usable else None


def is_running() -> bool:
    """Whether a relay holds the lock. A crashed one leaves its files, but not that."""
    try:
        with (run_dir() / "relay.lock").open("rb") as lock:
            return not _take(lock)
    except OSError:
        return False


@contextmanager
def only_relay(patience: float = 0.3) -> Iterator[None]:
    """Hold the lock that makes this the one relay, and leave no published file behind."""
    try:
        for directory in (run_dir(), answers_dir()):
            directory.mkdir(parents=True, exist_ok=True)
            directory.chmod(0o700)
        lock = (run_dir() / "relay.lock").open("ab")
    except OSError as error:
        raise UserError(f"Cannot write to {run_dir()}: {error.strerror}.") from error
    with lock:
        # is_running() holds the lock for an instant.
        deadline = time.monotonic() + patience
        while not _take(lock):
            if time.monotonic() >= deadline:
                raise UserError("A relay is already running. `sidelight status` shows its fleet.")
            time.sleep(0.02)
        _withdraw()
        try:
            with on_console_close(_withdraw):
                yield
        finally:
            _withdraw()


def publish(
    clients: Iterable[str],
    port: int,
    hook_token: str,
    control_token: str,
    socket: Path | None = None,
    own_tokens: Mapping[str, str] = {},
) -> None:
    from sidelight.files import write_atomically

    origin = f"http://127.0.0.1:{port}"
    common = {"version": VERSION, "socket": socket and in_utf8(socket)}
    files = {control_file(): json.dumps({**common, "url": origin, "token": control_token})}
    for name, token in own_tokens.items():
        files[run_dir() / f"{name}.json"] = json.dumps({**common, "url": origin, "token": token})
    for client in clients:
        url = f"{origin}/v1/hooks/{client}"
        plugin = {**common, "url": url, "token": hook_token, "answers": in_utf8(answers_dir())}
        files[hook_json(client)] = json.dumps(plugin)
        files[hook_file(client)] = _curl_options(url, hook_token, socket)
    try:
        for path, text in files.items():
            write_atomically(path, text.encode(errors="surrogateescape"))
    except OSError as error:
        raise UserError(f"Cannot write to {run_dir()}: {error.strerror}.") from error


def _curl_options(url: str, token: str, socket: Path | None) -> str:
    options = [
        ("url", url),
        ("noproxy", "*"),
        ("header", f"Authorization: Bearer {token}"),
        ("header", "Expect:"),  # saves a round trip on large bodies
    ]
    if socket:
        options.append(("unix-socket", in_utf8(socket)))
    if sys.platform == "win32":  # where a crashed relay's port takes two seconds to refuse
        options.append(("connect-timeout", "0.1"))
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})
    return "".join(f'{name} = "{value.translate(escapes)}"\n' for name, value in options)


def _withdraw() -> None:
    for pattern in ("*.curl", "*.json", "*.sock", "answers/*"):
        for path in run_dir().glob(pattern):
            with suppress(OSError):
                path.unlink()


def _take(lock: IO[bytes]) -> bool:
    """Lock it until it is closed, unless another has. `status` cannot wait to import filelock."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
