"""Opening a command in a new pane beside this one."""

import os
import sys
from collections.abc import Mapping

from sidelight.control.terminals.multiplexers import tmux
from sidelight.control.terminals.origin import Origin
from sidelight.errors import UserError


def open_beside(command: list[str], variables: Mapping[str, str]) -> None:
    """A new pane has its server's environment, so it is given the `variables` that matter."""
    if sys.platform != "win32":
        command = ["env", *(f"{name}={value}" for name, value in variables.items()), *command]
    here = Origin.of(os.getpid(), None)
    # A multiplexer's panes inherit the variables of the terminal around it.
    if "TMUX" in here.variables:
        # tmux ends its own command at a word's last semicolon.
        words = [f"{word[:-1]}\\;" if word.endswith(";") else word for word in command]
        tmux(here, "split-window", "-h", "-l", "40%", "-t", here.id("TMUX_PANE"), "--", *words)
    elif "ZELLIJ_SESSION_NAME" in here.variables:
        session = f"--session={here.variables['ZELLIJ_SESSION_NAME']}"
        options = ("--direction=right", "--close-on-exit", "--name=sidelight")
        here.run("zellij", session, "run", *options, "--", *command)
    elif "WEZTERM_PANE" in here.variables:
        options = ("--right", "--percent=40", f"--pane-id={here.id('WEZTERM_PANE')}")
        here.run("wezterm", "cli", "split-pane", *options, "--", *command)
    else:
        raise UserError("--pane works inside tmux, zellij and WezTerm. Run it without, instead.")
