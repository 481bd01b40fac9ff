"""Selecting a pane in tmux or zellij, and finding the terminal that shows it."""

from contextlib import suppress

from sidelight.control.terminals.origin import Origin, TerminalError
from sidelight.sources.processes import terminal_clients


def tmux(origin: Origin, *args: str, text: str = "") -> str:
    socket = origin.variables["TMUX"].rsplit(",", 2)[0]
    return origin.run("tmux", "-u", "-S", socket, *args, text=text)


def select_tmux_pane(origin: Origin) -> None:
    pane = origin.id("TMUX_PANE")
    tmux(origin, "select-window", "-t", pane, ";", "select-pane", "-t", pane)


def tmux_client(origin: Origin) -> int:
    """The client last used on the pane's session, or else the last used, switched to it."""
    pane = origin.id("TMUX_PANE")
    wanted = tmux(origin, "display-message", "-p", "-t", pane, "#{session_id}").strip()
    fields = "#{session_id} #{client_activity} #{client_pid} #{client_name}"
    clients = [row.split(" ", 3) for row in tmux(origin, "list-clients", "-F", fields).splitlines()]
    if not clients:
        raise TerminalError("No terminal is attached to that tmux.")
    _, _, pid, name = max(clients, key=lambda client: (client[0] == wanted, int(client[1])))
    tmux(origin, "switch-client", "-c", name, "-t", pane)
    return int(pid)


def select_zellij_pane(origin: Origin) -> None:
    pane = f"terminal_{origin.id('ZELLIJ_PANE_ID')}"
    with suppress(TerminalError):
        _zellij(origin, "focus-pane-id", pane)
        return
    # Before 0.44.1 a pane can be found only if it has the focus within its tab.
    before = _focused_in_zellij(origin)
    tabs = len(_zellij(origin, "query-tab-names").splitlines())
    for wanted in ([pane], before):
        for tab in range(1, tabs + 1):
            if _focused_in_zellij(origin) != wanted:
                _zellij(origin, "go-to-tab", str(tab))
        if pane in _focused_in_zellij(origin):
            return
    raise TerminalError("Selecting that pane needs zellij 0.44.1.")


def zellij_client(origin: Origin) -> int:
    found = terminal_clients("zellij")
    named = [c for c in found if origin.variables["ZELLIJ_SESSION_NAME"] in c.arguments]
    if not named and len(found) != 1:
        raise TerminalError("It is not clear which terminal shows that zellij session.")
    return (named or found)[0].pid


def _zellij(origin: Origin, *action: str) -> str:
    session = origin.variables["ZELLIJ_SESSION_NAME"]
    return origin.run("zellij", f"--session={session}", "action", *action)


def _focused_in_zellij(origin: Origin) -> list[str]:
    rows = [row.split() for row in _zellij(origin, "list-clients").splitlines()[1:]]
    return [row[1] for row in rows if len(row) > 1][:1]
