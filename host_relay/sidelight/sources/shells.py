"""One command line that sh, PowerShell and cmd each read their own part of.

A client picks its shell when it runs a hook, and one settings folder may serve both Windows and
WSL. A line in the wrong language can exit 2, which denies the agent's request.
"""

import re
import shlex
from pathlib import Path

from sidelight.paths import in_utf8

POWERSHELL_DRAIN = "[Console]::OpenStandardInput().CopyTo([IO.Stream]::Null)"

# cmd knows no single quotes, so it runs what the others take as an argument, and `rem` hides the
# rest. To sh, \'' opens a quote; to PowerShell it is a closed one, so that <# starts a comment.
_LINE = r"echo '>NUL & {cmd}exit 0 & rem ' \'' <# ' >/dev/null; {sh} #> | Out-Null; {powershell}"
_SH_PART = re.compile(r"echo '>NUL & [^']*' \\'' <# ' >/dev/null; (.*?) #> ", re.S)
_POWERSHELL_QUOTES = "'‘’‚‛"
_SPECIAL_IN_SOME_SHELL = re.compile(f'[{_POWERSHELL_QUOTES}"$`\\\\!%>\0-\x1f\udc80-\udcff]')


def for_any_shell(sh: str, powershell: str, cmd: str = "") -> str:
    """`sh` must end by exiting and hold no `#>`. `cmd` must hold no quotes."""
    return _LINE.format(sh=sh, powershell=powershell, cmd=cmd and f"{cmd} & ")


def sh_part(command: str) -> str | None:
    """None for a command that was written for one shell."""
    found = _SH_PART.match(command)
    return found[1] if found else None


def is_plain(path: Path) -> bool:
    """Whether every shell reads it the same way between quotes."""
    return not _SPECIAL_IN_SOME_SHELL.search(in_utf8(path))


def sh_text(text: str) -> str:
    return shlex.quote(text).replace("#>", "#''>")


def sh_path(path: Path) -> str:
    """With no single quotes, so that it can stand inside them, and in UTF-8, as JSON must be."""
    name = in_utf8(path)  # with forward slashes, as Git Bash eats backslashes
    if is_plain(path):
        return f'"{name}"'
    return f'"$(printf "{_SPECIAL_IN_SOME_SHELL.sub(_in_octal, name)}")"'


def powershell_path(path: Path) -> str:
    return "'" + re.sub(f"[{_POWERSHELL_QUOTES}]", r"\g<0>\g<0>", path.as_posix()) + "'"


def cmd_path(path: Path) -> str:
    """For `cd`, which needs no quotes. Some clients escape those in a way that cmd cannot read."""
    return re.sub(r"[&()^|<]", r"^\g<0>", str(path))


def _in_octal(found: re.Match[str]) -> str:
    return "".join(f"\\{byte:03o}" for byte in found[0].encode(errors="surrogateescape"))
