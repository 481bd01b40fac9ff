"""Wrapping Claude Code's status line, the only source of its limits and its live cost.

The wrapper holds the user's command, so it outlives our package. PowerShell cannot hand its input
to two programs, so there it runs the user's command alone.
"""

import re
import shlex

from sidelight.sources import hook_commands, shells
from sidelight.sources.hook_commands import Wiring
from sidelight.sources.hook_table import Json

_READ = "sidelight_input=$(cat; echo .); "  # the dot keeps a final newline
_WRITE = 'printf %s "${sidelight_input%.}" | '
_WRAPPER = re.compile(
    rf"{re.escape(_READ)}.*? 2>&1 &(?: {re.escape(_WRITE)}eval (.*?))?"
    "(?:;? exit)? # (added|wrapped) by Sidelight",
    re.S,
)


def wrap(document: Json, wiring: Wiring, inherited: object) -> None:
    """`inherited` is the status line that applies while this file has none."""
    unwrap(document)
    own = document.get("statusLine")
    if own is None and _wrapper_in(inherited):
        return
    line = (inherited or {"type": "command"}) if own is None else own
    if not isinstance(line, dict) or line.get("type") != "command":
        return
    theirs = line.get("command")
    if not (isinstance(theirs, str) or (own is None and theirs is None)):
        return
    # In the background, so that a hung relay cannot delay the line.
    sh = f"{_READ}{{ {_WRITE}{{ {hook_commands.for_sh('report', wiring)}; }}; }} >/dev/null 2>&1 &"
    if theirs is not None:
        sh += f" {_WRITE}eval {shells.sh_text(theirs)};"
    sh += f" exit # {'added' if own is None else 'wrapped'} by Sidelight"
    powershell = hook_commands.for_powershell("report", wiring) if theirs is None else theirs
    document["statusLine"] = {**line, "command": shells.for_any_shell(sh, powershell)}


def unwrap(document: Json) -> None:
    wrapper = _wrapper_in(document.get("statusLine"))
    if wrapper and wrapper[2] == "added":
        del document["statusLine"]
    elif wrapper and wrapper[1]:
        try:
            [document["statusLine"]["command"]] = shlex.split(wrapper[1])
        except ValueError:  # edited by hand since, into more than one word
            document["statusLine"]["command"] = f"eval {wrapper[1]}"


def _wrapper_in(line: object) -> re.Match[str] | None:
    command = line.get("command") if isinstance(line, dict) else None
    if not isinstance(command, str):
        return None
    return _WRAPPER.fullmatch(shells.sh_part(command) or command)  # version 0.1 wrote only sh
