"""Giving a notice to a program that the user names. No shell runs it."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from sidelight.content.notices import Toast
from sidelight.errors import UserError
from sidelight.paths import expand_home
from sidelight.programs import find_program


def notice_line(toast: Toast) -> bytes:
    fields = ("state", "text", "session", "project", "at")
    return json.dumps({field: getattr(toast, field) for field in fields}).encode() + b"\n"


async def run_command(command: list[str], given: bytes = b"") -> None:
    """Raises UserError if it fails. Cancelling ends it."""
    program = await asyncio.to_thread(find_program, str(expand_home(command[0])))
    if not program:
        raise UserError("its program was not found")
    process = await asyncio.create_subprocess_exec(
        program, *command[1:], stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, cwd=Path.home()
    )
    try:
        await process.communicate(given)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        raise UserError(f"its program exited with {process.returncode}")
