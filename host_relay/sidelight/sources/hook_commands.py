"""The shell commands that clients run as hooks.

Whatever the relay does, each reads all of its input, exits 0 and prints nothing but a decision.
The reply to a request only names a private file, so a stranger on our port can decide nothing.
"""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from sidelight.paths import in_utf8
from sidelight.sources.clients import CLIENTS

# The data comes before -K, so that curl drains its input even if that file is missing.
_REPORT = "-q -sf -m 0.4 --data-binary {stdin} -K {file}"
_ASK = "-q -sf --connect-timeout 0.4 -Y 1 -y 2 --data-binary {stdin} -K {file}"
_LONGEST_REPLY = 16384  # over an hour of keep-alive spaces


class Wiring(NamedTuple):
    """The files through which one client's hooks find the relay."""

    curl_file: Path
    json_file: Path
    answers_dir: Path


class Commands(NamedTuple):
    report: str
    ask: str  # waits for a decision, and prints it


def is_ours(command: object) -> bool:
    """True also of commands from another version or another SIDELIGHT_HOME."""
    pattern = rf"curl(\.exe)? -q -sf .*--data-binary .*/({'|'.join(CLIENTS)})\.curl\b"
    return isinstance(command, str) and bool(re.search(pattern, command, re.S))


def for_sh(wiring: Wiring) -> Commands:
    return _sh(_quoted(wiring.curl_file), _quoted(wiring.answers_dir))


def for_login_shell(wiring: Wiring) -> Commands:
    """For a shell that may be fish or tcsh, which share little with sh beyond quoting."""
    scripts = _sh('"$1"', '"$2"')
    arguments = f"sidelight {_quoted(wiring.curl_file)}"
    return Commands(
        f"sh -c '{scripts.report}' {arguments}",
        f"sh -c '{scripts.ask}' {arguments} {_quoted(wiring.answers_dir)}",
    )


def for_powershell(wiring: Wiring) -> Commands:
    names = {"stdin": "'@-'", "file": _powershell_quoted(wiring.curl_file)}
    answer = f"(Join-Path {_powershell_quoted(wiring.answers_dir)} $Matches[1])"
    return Commands(
        f"try {{ curl.exe {_REPORT.format(**names)} *>$null }} catch {{}}; exit 0",
        f"try {{ $reply = -join (curl.exe {_ASK.format(**names)} --max-filesize {_LONGEST_REPLY} "
        "2>$null); if ($reply -cmatch '^ *([0-9a-f]{32})$') { "
        f"$bytes = [IO.File]::ReadAllBytes({answer}); "
        "[Console]::OpenStandardOutput().Write($bytes, 0, $bytes.Length) } } catch {}; exit 0",
    )


def _sh(file: str, answers: str) -> Commands:
    # In some locales, older curls refuse "0.4" and tr refuses bytes that are not text.
    curl = f"LC_ALL=C curl {_ASK.format(stdin='@-', file=file)}"
    name = f"{curl} | head -c {_LONGEST_REPLY} | LC_ALL=C tr -cd 0-9a-f | head -c 32"
    return Commands(
        f"LC_ALL=C curl {_REPORT.format(stdin='@-', file=file)} >/dev/null 2>&1 || true",
        f'{{ answer=$({name}); cat {answers}/"$answer"; }} 2>/dev/null || true',
    )


def _quoted(path: Path) -> str:
    return shlex.quote(in_utf8(path))  # with forward slashes, as Git Bash eats backslashes


def _powershell_quoted(path: Path) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", path.as_posix()) + "'"
