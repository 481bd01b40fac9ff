"""Bringing a session's terminal to the front, and typing into its pane. All calls block."""

from functools import lru_cache

from msgspec import Struct

from sidelight.control.terminals.desktops import raise_window
from sidelight.control.terminals.origin import Origin, TerminalError, on_shared_server, origin_of
from sidelight.control.terminals.pane import Pane
from sidelight.control.terminals.table import OTHER, Level, terminal_of
from sidelight.fleet.model import Session
from sidelight.sources.clients import CLIENTS
from sidelight.sources.processes import is_shared_server

__all__ = ["Pane", "TerminalError", "Visit", "find_pane", "go", "terminal_json"]

_MOST_NESTED = 4  # multiplexers within multiplexers


class Visit(Struct, frozen=True):
    """How far `go` got."""

    reached: Level | None
    text: str  # for the user; holds no prompt or path
    ok: bool


class _Progress:
    def __init__(self) -> None:
        self.reached: Level | None = None
        self.done: list[str] = []
        self.problems: list[str] = []

    def visit(self) -> Visit:
        done = " and ".join(self.done)
        sentences = [f"{done[0].upper()}{done[1:]}."] if done else []
        return Visit(self.reached, " ".join([*sentences, *self.problems]), bool(self.reached))


def go(session: Session) -> Visit:
    """Selects its pane, then its tab, then raises its window, as far as its terminal allows."""
    progress = _Progress()
    try:
        origin: Origin | None = origin_of(session)
        for _ in range(_MOST_NESTED):
            origin = origin and _go_outwards(origin, progress)
    except TerminalError as error:
        progress.problems.append(str(error))
    return progress.visit()


def find_pane(session: Session) -> Pane | None:
    """Only where the terminal can name the pane, and the client runs directly in it."""
    try:
        if on_shared_server(session):  # its terminal is a guess, and may show another session
            return None
        origin = origin_of(session)
    except TerminalError:
        return None
    terminal = terminal_of(origin)
    # Anything else, such as an editor's own terminal, would get the keys first.
    owner = next((parent.name for parent in origin.parents if parent.tty != origin.tty), "")
    if terminal.keyboard and origin.tty and owner.startswith(terminal.programs):
        return Pane(origin, terminal.keyboard)
    return None


def terminal_json(session: Session) -> dict[str, object] | None:
    """The `terminal` field. It is read once for each process, and runs no command."""
    if session.machine or session.pid is None:
        return None
    return _describe(session.key, session.pid, session.client)


@lru_cache(maxsize=4096)
def _describe(key: str, pid: int, client: str) -> dict[str, object] | None:
    """`key` keeps a pid that is used again from getting an old answer."""
    if is_shared_server(pid, CLIENTS[client].server_flag):
        return {"program": None, "pane": None, "tty": None, "pid": pid}
    try:
        origin = Origin.of(pid, None)
    except TerminalError:
        return None
    terminal = terminal_of(origin)
    program = None if terminal is OTHER else terminal.name
    pane = origin.variables.get(terminal.pane_variable)
    return {"program": program, "pane": pane, "tty": origin.tty, "pid": pid}


def _go_outwards(origin: Origin, progress: _Progress) -> Origin | None:
    """Does what one terminal can. For a multiplexer, returns where its client runs."""
    terminal, raised = terminal_of(origin), False
    try:
        if terminal.select:
            terminal.select(origin)
            raised = terminal.raises
            if terminal.selects != "window":
                progress.reached = terminal.selects
                progress.done.append(f"selected its {terminal.name} {terminal.selects}")
    except TerminalError as error:
        progress.problems.append(str(error))
    if terminal.attached:
        # A multiplexer's variables date from its start, and say nothing of today's terminal.
        return Origin.of(terminal.attached(origin), origin.cwd)
    if not raised:
        raise_window(origin)
    progress.reached = "window"
    progress.done.append(f"raised its {terminal.name} window")
    return None
