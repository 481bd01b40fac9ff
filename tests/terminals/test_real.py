"""Real tmux, and real terminals under Xvfb with a window manager."""

import os
import subprocess

import psutil
import pytest

from sidelight.control.terminals import find_pane, go, terminal_json
from tests.support.relay import until
from tests.support.terminals import box_command, session_of, typed

pytestmark = pytest.mark.slow
DESKTOP = ("Xvfb", "openbox", "wmctrl", "xprop")


class Desktop:
    def __init__(self, display):
        self.variables = {"DISPLAY": display}

    def run(self, *command):
        env = {"PATH": os.environ["PATH"], **self.variables}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False).stdout

    def window(self, title):
        def find():
            rows = self.run("wmctrl", "-l").splitlines()
            return [int(row.split()[0], 16) for row in rows if row.endswith(title)]

        return until(find, 90)[0]

    def wait_for_front(self, window):
        until(lambda: self.run("xprop", "-root", "_NET_ACTIVE_WINDOW").endswith(f"{window:#x}\n"))


@pytest.fixture
def desktop(start, tmp_path):
    number = tmp_path / "display"
    start("sh", "-c", f"exec Xvfb -noreset -nolisten tcp -displayfd 3 3> {number}", tty=False)
    desktop = Desktop(":" + until(lambda: number.exists() and number.read_text().strip()))
    start("openbox", "--startup", f"touch {tmp_path}/managed", tty=False, **desktop.variables)
    until((tmp_path / "managed").exists)
    return desktop


def descendant(pid, name):
    def find():
        return [c.pid for c in psutil.Process(pid).children(recursive=True) if name in c.name()]

    return until(find)[0]


@pytest.mark.needs("tmux")
def test_tmux_switches_session_window_and_pane(start, tmux):
    home, _ = tmux.pane("new-session", "-s", "home")
    tmux.pane("new-session", "-s", "work")
    beside, _ = tmux.pane("new-window", "-t", "work:")
    pane, pid = tmux.pane("split-window", "-t", beside)
    session = session_of(pid)
    assert go(session).text == "Selected its tmux pane. No terminal is attached to that tmux."
    assert tmux("display-message", "-p", "-t", "work:", "#{pane_id}") == pane
    tmux("select-pane", "-t", beside)
    start(*tmux.command, "attach", "-t", "home", TERM="xterm")
    until(lambda: tmux.shown() == home)
    assert go(session).reached == "pane"
    assert tmux.shown() == pane
    tty = tmux("display-message", "-p", "-t", pane, "#{pane_tty}")
    assert terminal_json(session) == {"program": "tmux", "pane": pane, "tty": tty, "pid": pid}


@pytest.mark.needs("tmux", "xterm", *DESKTOP)
def test_the_xterm_that_shows_a_pane_comes_back_from_another_desktop(start, tmux, desktop):
    tmux.pane("new-session")
    pane, pid = tmux.pane("new-window")
    start("xterm", "-T", "ours", "-e", *tmux.command, "attach", tty=False, **desktop.variables)
    ours = desktop.window("ours")
    other = start("xterm", "-T", "other", "-e", "sleep", "600", tty=False, **desktop.variables)
    desktop.wait_for_front(desktop.window("other"))
    desktop.run("wmctrl", "-i", "-r", str(ours), "-t", "1")
    until(tmux.shown)
    assert go(session_of(pid)).text == "Selected its tmux pane and raised its terminal window."
    desktop.wait_for_front(ours)
    assert tmux.shown() == pane
    assert go(session_of(descendant(other, "sleep"))).reached == "window"
    desktop.wait_for_front(desktop.window("other"))


@pytest.mark.needs("kitty", "xterm", *DESKTOP)
def test_kitty_is_raised_and_typed_into(start, desktop, tmp_path):
    control = ["-o", "allow_remote_control=yes", "--listen-on", f"unix:@sidelight-{os.getpid()}"]
    command = ["kitty", *control, "-T", "ours", "sh", "-c", f"exec {box_command(tmp_path)}"]
    kitty = start(*command, tty=False, LIBGL_ALWAYS_SOFTWARE="1", **desktop.variables)
    ours = desktop.window("ours")
    start("xterm", "-T", "other", "-e", "sleep", "600", tty=False, **desktop.variables)
    desktop.wait_for_front(desktop.window("other"))
    until((tmp_path / "keys").exists)
    session = session_of(descendant(kitty, "python"))
    assert go(session).text == "Selected its kitty pane and raised its kitty window."
    desktop.wait_for_front(ours)
    find_pane(session).paste_prompt("Go on")
    until(lambda: typed(tmp_path) == "\x1b[200~Go on\x1b[201~\r")
