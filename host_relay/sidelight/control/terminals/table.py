"""The terminals that Sidelight knows."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from sidelight.control.terminals import keyboards, multiplexers
from sidelight.control.terminals.desktops import applescript
from sidelight.control.terminals.origin import Origin, TerminalError

Level = Literal["pane", "tab", "window"]


class Terminal(NamedTuple):
    name: str
    variables: tuple[str, ...]  # any one marks it; "NAME=value" must have that value
    programs: tuple[str, ...]  # how its process's name starts
    select: Callable[[Origin], object] | None = None
    selects: Level = "pane"
    raises: bool = False  # `select` also raises the window
    attached: Callable[[Origin], int] | None = None  # a multiplexer's client, to go on from
    pane_variable: str = ""
    keyboard: keyboards.Keyboard | None = None


_ITERM = """repeat with w in windows
    repeat with t in tabs of w
        repeat with s in sessions of t
            if tty of s is wanted then
                select w
                select t
                select s
                activate
                return "found"
            end if
        end repeat
    end repeat
end repeat"""
_TERMINAL_APP = """repeat with w in windows
    repeat with t in tabs of w
        if tty of t is wanted then
            set selected of t to true
            set miniaturized of w to false
            set index of w to 1
            activate
            return "found"
        end if
    end repeat
end repeat"""
_GHOSTTY = """set matches to every terminal whose working directory is wanted
if (count of matches) is 1 then
    focus (item 1 of matches)
    activate
    return "found"
end if"""


def _select_by_tty(app: str, script: str) -> Callable[[Origin], object]:
    return lambda origin: applescript(origin, app, script, origin.nearest_tty)


def _select_in_ghostty(origin: Origin) -> None:
    if "__CFBundleIdentifier" not in origin.variables:
        raise TerminalError("Ghostty can select a tab only on macOS.")
    applescript(origin, "com.mitchellh.ghostty", _GHOSTTY, origin.cwd)


def _open_folder(command: str) -> Callable[[Origin], object]:
    """An editor raises the window that has the folder open."""

    def select(origin: Origin) -> None:
        if not origin.cwd or origin.cwd.startswith("-"):
            raise TerminalError("Its folder is not known.")
        origin.run(command, origin.cwd, seconds=10)

    return select


# fmt: off
TERMINALS = (
    Terminal("tmux", ("TMUX",), ("tmux",), multiplexers.select_tmux_pane,
             attached=multiplexers.tmux_client, pane_variable="TMUX_PANE",
             keyboard=keyboards.Tmux()),
    Terminal("zellij", ("ZELLIJ_SESSION_NAME",), ("zellij",), multiplexers.select_zellij_pane,
             attached=multiplexers.zellij_client, pane_variable="ZELLIJ_PANE_ID"),
    Terminal("Cursor", ("CURSOR_TRACE_ID",), ("cursor",), _open_folder("cursor"),
             "window", raises=True),
    Terminal("VS Code", ("TERM_PROGRAM=vscode", "VSCODE_PID"), ("code ", "code."),
             _open_folder("code"), "window", raises=True),
    Terminal("kitty", ("KITTY_WINDOW_ID",), ("kitty",),
             lambda origin: keyboards.kitty(origin, "focus-window"),
             pane_variable="KITTY_WINDOW_ID", keyboard=keyboards.Kitty()),
    Terminal("WezTerm", ("WEZTERM_PANE",), ("wezterm",),
             lambda origin: keyboards.wezterm(origin, "activate-pane"),
             pane_variable="WEZTERM_PANE", keyboard=keyboards.WezTerm()),
    Terminal("iTerm2", ("TERM_PROGRAM=iTerm.app",), ("iterm",),
             _select_by_tty("com.googlecode.iterm2", _ITERM), raises=True),
    Terminal("Terminal.app", ("TERM_PROGRAM=Apple_Terminal",), (),
             _select_by_tty("com.apple.Terminal", _TERMINAL_APP), "tab", raises=True),
    Terminal("Ghostty", ("TERM_PROGRAM=ghostty",), ("ghostty",), _select_in_ghostty, raises=True),
    Terminal("Windows Terminal", ("WT_SESSION",), ("windowsterminal",)),
)
# fmt: on
# These can only be raised. Naming them stops inherited variables from passing for their own.
OTHER = Terminal(
    "terminal",
    (),
    ("xterm", "alacritty", "foot", "gnome-terminal", "konsole", "urxvt", "xfce4-terminal", "sshd"),
)


def terminal_of(origin: Origin) -> Terminal:
    """The nearest among its parents, since a terminal inherits the variables of its starter."""
    marks = {*origin.variables, *(f"{name}={value}" for name, value in origin.variables.items())}
    marked = [terminal for terminal in TERMINALS if marks.intersection(terminal.variables)]
    # An editor's forks set its variables, and differ in their programs.
    editors = [terminal for terminal in TERMINALS if terminal.selects == "window"]
    for parent in origin.parents:
        for terminal in (*marked, *editors, OTHER):
            # The dot makes "code." match `code` and `code.exe`, but not `codex`.
            if f"{parent.name}.".startswith(terminal.programs):
                return terminal
    return marked[0] if marked else OTHER
