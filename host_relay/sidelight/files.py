"""Writing files so that a crash or a full disk never leaves half of one."""

import os
import tempfile
import time
from pathlib import Path

_RETRY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


def write_atomically(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Replace what `path` names, following a symlink, or raise OSError and change nothing."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(mode)
        _replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses for as long as another program, such as the relay, reads the target."""
    for seconds in _RETRY_SECONDS:
        try:
            draft.replace(target)
            return
        except PermissionError:
            time.sleep(seconds)
    draft.replace(target)
