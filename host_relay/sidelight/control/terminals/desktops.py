"""Raising a terminal's window, on each kind of desktop."""

import sys
from contextlib import suppress
from pathlib import PurePath

from sidelight.control.terminals.origin import Origin, TerminalError

_SLOW_SECONDS = 12.0  # PowerShell starts slowly, and macOS may first ask for consent
# From WSL, Linux's parents mean nothing, so the last resort is the terminal's name.
_ACTIVATE = """\
$all = @(@({pids}) | ForEach-Object {{ Get-Process -Id $_ -ErrorAction Ignore }})
$all += @(Get-Process WindowsTerminal -ErrorAction Ignore)
$owner = $all | Where-Object {{ $_.MainWindowHandle -ne 0 -and $_.Name -ne 'explorer' }} |
  Select-Object -First 1
if (-not $owner -or -not (New-Object -ComObject WScript.Shell).AppActivate($owner.Id)) {{ exit 1 }}
"""


def raise_window(origin: Origin) -> None:
    variables = origin.variables
    if bundle := variables.get("__CFBundleIdentifier"):
        origin.run("open", "-b", bundle)
    elif sys.platform == "win32" or "WT_SESSION" in variables:
        pids = [str(parent.pid) for parent in origin.parents if sys.platform == "win32"]
        script = _ACTIVATE.format(pids=",".join(pids))
        origin.run("powershell.exe", "-NoProfile", "-Command", script, seconds=_SLOW_SECONDS)
    elif "SWAYSOCK" in variables:
        _raise_in_sway(origin)
    elif "WAYLAND_DISPLAY" in variables:
        try:
            _raise_in_x11(origin)  # the terminal may run under XWayland
        except TerminalError as error:
            raise TerminalError("This Wayland desktop lets no program raise a window.") from error
    elif "DISPLAY" in variables:
        _raise_in_x11(origin)
    else:
        raise TerminalError("It has no window on this computer.")


def applescript(origin: Origin, app: str, body: str, wanted: str | None) -> None:
    """`body` looks for `wanted`, which is passed as data, and returns "found" if it does."""
    script = f"""on run argv
        set wanted to item 1 of argv
        tell application id "{app}"
            {body}
        end tell
    end run"""
    said = origin.run("osascript", "-", wanted or "", text=script, seconds=_SLOW_SECONDS)
    if said.strip() != "found":
        raise TerminalError("It is not clear which tab is its own.")


def _raise_in_sway(origin: Origin) -> None:
    origin.run("swaymsg", "-t", "get_version")  # or its absence would read as "no window"
    for parent in origin.parents:
        with suppress(TerminalError):
            origin.run("swaymsg", f"[pid={parent.pid}] focus")
            return
    raise TerminalError("Sway has no window for it.")


def _raise_in_x11(origin: Origin) -> None:
    # Each row has a window's id, desktop, pid, host and title.
    rows = [row.split(None, 4) for row in origin.run("wmctrl", "-lp").splitlines()]
    by_parent = ([row for row in rows if row[2:3] == [str(p.pid)]] for p in origin.parents)
    windows = next(filter(None, by_parent), [])
    ids = [int(row[0], 16) for row in windows]
    # WINDOWID may be inherited from another terminal, so the parents have the last word.
    if "WINDOWID" in origin.variables:
        named = int(origin.id("WINDOWID").lstrip("%"))
        ids = [named] if named in ids or not ids else ids
    if len(ids) > 1:
        folder = PurePath(origin.cwd or "").name
        ids = [int(row[0], 16) for row in windows if folder and folder in "".join(row[4:])]
        if len(ids) != 1:
            raise TerminalError(f"Its terminal has {len(windows)} windows, and names none.")
    if not ids:
        raise TerminalError("It has no window on this desktop.")
    origin.run("wmctrl", "-i", "-a", f"0x{ids[0]:08x}")
