"""Reading and typing in one named pane, for the terminals that allow it."""

import secrets
from typing import Literal, Protocol

from sidelight.control.terminals.multiplexers import tmux
from sidelight.control.terminals.origin import Origin, TerminalError

Key = Literal["Escape", "Enter"]

_BYTES = {"Escape": "\x1b", "Enter": "\r"}


class Keyboard(Protocol):
    def screen(self, origin: Origin) -> str:
        """What the pane shows, with its ANSI styles."""

    def paste(self, origin: Origin, text: str) -> None:
        """As a bracketed paste, which no client takes for key presses."""

    def press(self, origin: Origin, key: Key) -> None: ...


def kitty(origin: Origin, command: str, *args: str, text: str = "") -> str:
    if not (socket := origin.variables.get("KITTY_LISTEN_ON")):
        raise TerminalError("Set allow_remote_control and listen_on in kitty.conf.")
    match = f"id:{origin.id('KITTY_WINDOW_ID')}"
    return origin.run("kitty", "@", "--to", socket, command, "--match", match, *args, text=text)


def wezterm(origin: Origin, command: str, *args: str, text: str = "") -> str:
    pane = origin.id("WEZTERM_PANE")
    return origin.run("wezterm", "cli", command, "--pane-id", pane, *args, text=text)


class Tmux:
    def screen(self, origin: Origin) -> str:
        return tmux(origin, "capture-pane", "-p", "-e", "-t", self._pane(origin))

    def paste(self, origin: Origin, text: str) -> None:
        buffer = f"sidelight-{secrets.token_hex(4)}"
        paste = ("paste-buffer", "-p", "-d", "-b", buffer, "-t", self._pane(origin))
        tmux(origin, "load-buffer", "-b", buffer, "-", ";", *paste, text=text)

    def press(self, origin: Origin, key: Key) -> None:
        tmux(origin, "send-keys", "-t", self._pane(origin), key)

    def _pane(self, origin: Origin) -> str:
        pane = origin.id("TMUX_PANE")
        facts = "#{pane_tty} #{pane_in_mode} #{pane_synchronized} #{pane_input_off}"
        tty, *flags = tmux(origin, "display-message", "-p", "-t", pane, facts).split(" ")
        if tty != origin.tty:
            raise TerminalError("It is no longer in that tmux pane.")
        if any(flag.strip() != "0" for flag in flags):
            raise TerminalError("Its tmux pane is in copy mode, synchronised or locked.")
        return pane


class Kitty:
    def screen(self, origin: Origin) -> str:
        return kitty(origin, "get-text", "--ansi")

    def paste(self, origin: Origin, text: str) -> None:
        kitty(origin, "send-text", "--stdin", text=f"\x1b[200~{text}\x1b[201~")

    def press(self, origin: Origin, key: Key) -> None:
        kitty(origin, "send-text", "--stdin", text=_BYTES[key])


class WezTerm:
    def screen(self, origin: Origin) -> str:
        return wezterm(origin, "get-text", "--escapes")

    def paste(self, origin: Origin, text: str) -> None:
        wezterm(origin, "send-text", text=text)

    def press(self, origin: Origin, key: Key) -> None:
        wezterm(origin, "send-text", "--no-paste", text=_BYTES[key])
