"""Typing into a client's pane, only when it is certain what the keys will do."""

import re
import sys
import time
from pathlib import Path

import psutil

from sidelight.control.terminals.keyboards import Keyboard
from sidelight.control.terminals.origin import Origin, TerminalError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_RULE = "──"
_INPUT_MARKS = ("❯", "›", ">")
_CHOICE = re.compile(r"[❯›>]\s*\d+\.|esc to cancel", re.IGNORECASE)
_FOLDED_PASTE = re.compile(r"\[Pasted[^\]]*\]")
_LONGEST_PROMPT = 20_000
_ECHO_SECONDS = 3.0


class Pane:
    """Each method raises TerminalError, having typed nothing further, if a check fails."""

    def __init__(self, origin: Origin, keyboard: Keyboard) -> None:
        self._origin = origin
        self._keyboard = keyboard

    def send_escape(self) -> None:
        self._check_foreground()
        self._keyboard.press(self._origin, "Escape")

    def can_paste(self, text: str) -> bool:
        """Whether `paste_prompt` would get as far as typing."""
        try:
            self._check_ready(text)
        except TerminalError:
            return False
        return True

    def paste_prompt(self, text: str) -> None:
        """Pastes into an empty input box, and presses Enter once the box holds just that."""
        self._check_ready(text)
        self._keyboard.paste(self._origin, text)
        deadline = time.monotonic() + _ECHO_SECONDS
        while (draft := self._draft()) != "".join(text.split()):
            if _FOLDED_PASTE.fullmatch(draft):
                break
            if time.monotonic() > deadline:
                raise TerminalError("The prompt was pasted but not sent. See its terminal.")
            time.sleep(0.05)
        self._keyboard.press(self._origin, "Enter")

    def _check_ready(self, text: str) -> None:
        if not text.strip() or len(text) > _LONGEST_PROMPT or _CONTROL.search(text):
            raise TerminalError("The prompt is empty, too long, or has control characters.")
        if text.lstrip().startswith("!"):
            raise TerminalError("A prompt that starts with ! would run as a shell command.")
        if self._draft():
            raise TerminalError("Its terminal holds a draft.")

    def _draft(self) -> str:
        self._check_foreground()
        draft = draft_on(self._keyboard.screen(self._origin))
        if draft is None:
            raise TerminalError("Its terminal shows a question or a menu.")
        return draft

    def _check_foreground(self) -> None:
        """Or the keys would go to a shell, or to an editor that the client has opened."""
        pid = self._origin.pid
        try:
            if psutil.Process(pid).status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE):
                raise TerminalError("It is suspended or has ended.")
            if sys.platform == "linux":
                stat = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
                has_keys = stat[2] == stat[5]  # its process group, and the terminal's
            else:
                has_keys = "+" in self._origin.run("ps", "-o", "stat=", "-p", str(pid))
        except (psutil.Error, OSError) as error:
            raise TerminalError("Its process has ended.") from error
        if not has_keys:
            raise TerminalError("Another program has its terminal.")


def draft_on(screen: str) -> str | None:
    """What the input box holds, without white space. None if no input box has the keyboard.

    Clients draw the box as the last thing between two rules, and any dialog in its place.
    """
    lines = _without_hints(screen)
    rules = [index for index, line in enumerate(lines) if line.startswith(_RULE)]
    if len(rules) < 2:
        return None
    box, below = "\n".join(lines[rules[-2] + 1 : rules[-1]]), "\n".join(lines[rules[-1] :])
    if not box.startswith(_INPUT_MARKS) or _CHOICE.search(below):
        return None
    return "".join(box[1:].split())


def _without_hints(screen: str) -> list[str]:
    """An empty box shows a dim suggestion, whose first letter may be under the cursor."""
    from rich.ansi import AnsiDecoder
    from rich.style import Style

    lines = []
    for line in AnsiDecoder().decode(screen):
        characters = list(line.plain)
        styles = {span: span.style for span in line.spans if isinstance(span.style, Style)}
        cursor_ends = {span.end for span, style in styles.items() if style.reverse}
        for span, style in styles.items() if line.plain.startswith(_INPUT_MARKS) else ():
            if style.dim:
                start = max(1, span.start - (span.start in cursor_ends))
                characters[start : span.end] = " " * (span.end - start)
        lines.append("".join(characters))
    return lines
