"""The commands that clients run as hooks.

Whatever the relay does, each reads all of its input, exits 0 and prints nothing but a decision.
The relay's reply only names a private file, so a stranger on our port can decide nothing.
"""

import re
import shlex
from pathlib import Path
from typing import Literal, NamedTuple

from sidelight.paths import in_utf8
from sidelight.sources import shells
from sidelight.sources.clients import CLIENTS

Kind = Literal[
    "report",  # posts the event
    "check",  # also prints a decision, if the relay has one ready
    "ask",  # waits for a decision, and prints it
    "wake",  # waits for a prompt, prints it as an error and exits 2
]

WAIT_HEADER = "X-Sidelight-Wait"  # tells the relay what this hook can take back

# "cli" in a terminal. `claude -p` would wait for a "wake" hook to end before it exits.
_STARTED_AS = "CLAUDE_CODE_ENTRYPOINT"
_OPTIONS: dict[Kind, str] = {
    "report": "-m 0.4",
    "check": f"-m 0.4 --max-filesize 64 -H {WAIT_HEADER}:decision",
    "ask": "--connect-timeout 0.4 -Y 1 -y 2",  # for as long as the relay sends spaces
    "wake": f"--connect-timeout 0.4 -H {WAIT_HEADER}:prompt",  # holds up nothing
}
_LONGEST_REPLY: dict[Kind, int] = {"ask": 16384, "wake": 400_000}  # an hour and a day of spaces


class Wiring(NamedTuple):
    """The files through which one client's hooks find the relay."""

    curl_file: Path
    json_file: Path
    answers_dir: Path
    windows: bool


def is_ours(command: object) -> bool:
    """True also of commands from another version or another SIDELIGHT_HOME."""
    if not isinstance(command, str):
        return False
    names_our_file = re.search(rf"/({'|'.join(CLIENTS)})\.curl\b", command)
    return bool(names_our_file and re.search(r"curl(\.exe)? -q -sf .*--data-binary ", command))


def for_any_shell(kind: Kind, wiring: Wiring) -> str:
    """Works in sh. If written on Windows it works in PowerShell too, and reports from cmd."""
    cmd = _cmd(wiring) if wiring.windows and kind != "wake" else ""
    return shells.for_any_shell(
        f"{for_sh(kind, wiring)}; exit 0", for_powershell(kind, wiring), cmd
    )


def for_sh(kind: Kind, wiring: Wiring) -> str:
    file, answers = shells.sh_path(wiring.curl_file), shells.sh_path(wiring.answers_dir)
    if not wiring.windows:
        return f"cd /; {_sh(kind, file, answers)}"  # a relative PATH entry would find the project
    # Git's curl cannot open a name outside the ANSI code page, but can work in such a folder.
    enter = f'file={file}; cd "${{file%/*}}" 2>/dev/null || cd /'
    return f"{enter}; {_sh(kind, wiring.curl_file.name, answers)}"


def for_login_shell(kind: Kind, wiring: Wiring) -> str:
    """For a shell that may be fish, tcsh or PowerShell, which share only quotes with sh."""
    paths = [wiring.curl_file] if kind == "report" else [wiring.curl_file, wiring.answers_dir]
    if not all(map(shells.is_plain, paths)):
        return f"sh -c '{for_sh(kind, wiring)}'"
    # Keep this text as it is: Codex stops running a hook that changes until it is trusted again.
    script = _sh(kind, '"$1"', '"$2"')
    return shlex.join(["sh", "-c", script, "sidelight", *map(in_utf8, paths)])


def for_powershell(kind: Kind, wiring: Wiring) -> str:
    if not wiring.windows:
        return f"{shells.POWERSHELL_DRAIN}; exit 0"
    folder = shells.powershell_path(wiring.curl_file.parent)
    curl = "curl.exe " + _arguments(kind, wiring.curl_file.name, stdin="'@-'")
    if kind == "report":
        script = f"{curl} *>$null"
    else:
        if kind in _LONGEST_REPLY:
            curl += f" --max-filesize {_LONGEST_REPLY[kind]}"
        stream, ending = ("Error", "; exit 2") if kind == "wake" else ("Output", "")
        answer = f"(Join-Path {shells.powershell_path(wiring.answers_dir)} $Matches[1])"
        script = (
            f"if (-join ({curl} 2>$null) -cmatch '^ *([0-9a-f]{{32}})$') {{ "
            f"$bytes = [IO.File]::ReadAllBytes({answer}); "
            f"[Console]::OpenStandard{stream}().Write($bytes, 0, $bytes.Length){ending} }}"
        )
    if kind == "wake":
        script = f"if ($env:{_STARTED_AS} -ne 'cli') {{ throw }}; {script}"
    return (
        f"try {{ Set-Location -LiteralPath {folder} -ErrorAction Stop; {script} }} "
        f"catch {{ {shells.POWERSHELL_DRAIN} }}; exit 0"
    )


def _sh(kind: Kind, file: str, answers: str) -> str:
    # In some locales, older curls refuse "0.4" and tr refuses bytes that are not text.
    curl = f"LC_ALL=C curl {_arguments(kind, file)}"
    if kind == "report":
        return f"{curl} >/dev/null 2>&1 || true"
    answer = f'{answers}/"$answer"'
    if kind == "check":  # starts no more programs than a report, unless there is a decision
        cases = f'""|*[!0-9a-f]*) ;; *) cat {answer};;'
        return f"{{ answer=$({curl}); case $answer in {cases} esac; }} 2>/dev/null || true"
    name = f"{curl} | head -c {_LONGEST_REPLY[kind]} | LC_ALL=C tr -cd 0-9a-f | head -c 32"
    if kind == "ask":
        return f"{{ answer=$({name}); cat {answer}; }} 2>/dev/null || true"
    wait = f"{{ answer=$({name}); cat {answer}; }} >&2 2>/dev/null && exit 2"
    return f'if [ "${_STARTED_AS}" = cli ]; then {wait}; else cat >/dev/null; fi'


def _cmd(wiring: Wiring) -> str:
    """It leaves the project first, since cmd looks for programs in the current folder."""
    folder = wiring.curl_file.parent
    steps = ["cd /d %SystemRoot%"]
    if shells.is_plain(folder):
        steps.append(f"cd /d {shells.cmd_path(folder)}")
    steps.append(f"curl.exe {_arguments('report', wiring.curl_file.name)}")
    return " & ".join(f"{step} >NUL 2>&1" for step in steps)


def _arguments(kind: Kind, file: str, stdin: str = "@-") -> str:
    # The data comes before -K, so that curl drains its input even if that file is missing.
    return f"-q -sf {_OPTIONS[kind]} --data-binary {stdin} -K {file}"
