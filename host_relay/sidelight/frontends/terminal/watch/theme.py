"""The board's colours for a dark or a light terminal, and finding out which this is."""

import os
import re
import select
import sys
import time
from functools import cache

from textual.color import Color

from sidelight.content.states import LOOKS, PALETTE

# Every terminal answers the second question, so one that ignores the first costs no wait.
_QUESTIONS = b"\x1b]11;?\x1b\\\x1b[c"
_LAST_ANSWER = re.compile(rb"\x1b\[\?[\d;]*c")
_BACKGROUND = re.compile(rb"\]11;rgba?:([\da-f]{2})\w*/([\da-f]{2})\w*/([\da-f]{2})", re.IGNORECASE)
_PATIENCE_SECONDS = 1.0


@cache
def colours(dark: bool, stale: bool = False) -> dict[str, str]:
    """By state, or by name in the palette. `stale` takes the colour out of what may be past."""
    named = {name: pair[not dark] for name, pair in PALETTE.items()}
    named |= {state: look.dark if dark else look.light for state, look in LOOKS.items()}
    named["chosen"] = Color.parse(named["card"]).blend(Color.parse(named["working"]), 0.16).hex
    if stale:
        named |= dict.fromkeys((*LOOKS, "text", "on_alert"), named["muted"])
        named |= dict.fromkeys(("alert", "chosen"), named["card"])
    return named


def terminal_is_dark() -> bool:
    """Ask before Textual takes the terminal. One that does not say is taken for dark."""
    if found := _BACKGROUND.search(_ask_terminal()):
        red, green, blue = (int(part, 16) for part in found.groups())
        return Color(red, green, blue).brightness < 0.5
    return os.environ.get("COLORFGBG", "").rpartition(";")[2] not in ("7", "15")


def _ask_terminal() -> bytes:
    answers = b""
    if sys.platform != "win32":
        import termios
        import tty

        keys, deadline = sys.stdin.fileno(), time.monotonic() + _PATIENCE_SECONDS
        before = termios.tcgetattr(keys)
        try:
            tty.setcbreak(keys)
            os.write(sys.stdout.fileno(), _QUESTIONS)
            while not _LAST_ANSWER.search(answers) and (left := deadline - time.monotonic()) > 0:
                if select.select([keys], [], [], left)[0]:
                    answers += os.read(keys, 256)
        finally:
            termios.tcsetattr(keys, termios.TCSANOW, before)
    return answers
