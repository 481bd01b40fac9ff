"""Terminals that CI does not have, judged by the commands that they are given."""

import psutil
import pytest

from sidelight.control.terminals import go, terminal_json
from sidelight.control.terminals.origin import Origin
from tests.support.relay import until
from tests.support.terminals import session_of

X11 = {"DISPLAY": ":77", "WINDOWID": "255"}
RAISE = ["wmctrl -lp", "wmctrl -i -a 0x000000ff"]
KITTY = {"KITTY_WINDOW_ID": "4", "KITTY_LISTEN_ON": "unix:/k"}


def child_of(pid):
    def sleeper():
        return [c for c in psutil.Process(pid).children(recursive=True) if c.name() == "sleep"]

    return until(sleeper)[0].pid


@pytest.mark.parametrize(
    ("variables", "ran"),
    [
        (KITTY | X11, ["kitty @ --to unix:/k focus-window --match id:4", *RAISE]),
        (
            {"WEZTERM_PANE": "7", "__CFBundleIdentifier": "com.github.wez.wezterm"},
            ["wezterm cli activate-pane --pane-id 7", "open -b com.github.wez.wezterm"],
        ),
        ({"TERM_PROGRAM": "vscode"}, ["code /home/dev/shop"]),
        ({"TERM_PROGRAM": "vscode", "CURSOR_TRACE_ID": "x"}, ["cursor /home/dev/shop"]),
        ({"TERM_PROGRAM": "ghostty", "__CFBundleIdentifier": "g"}, ["osascript - /home/dev/shop"]),
        (X11, RAISE),
    ],
)
def test_each_terminal_gets_its_commands(start, commands, variables, ran):
    for name in ("kitty", "wezterm", "open", "code", "cursor", "wmctrl"):
        commands.add(name)
    commands.add("osascript", "echo found")
    visit = go(session_of(start(**variables)))
    assert (visit.reached, commands.ran) == ("window", ran)


@pytest.mark.parametrize(
    ("program", "app"), [("iTerm.app", "googlecode.iterm2"), ("Apple_Terminal", "apple.Terminal")]
)
def test_a_mac_terminal_is_asked_for_the_tab_with_its_tty(start, commands, program, app):
    commands.add("osascript", "echo found")
    session = session_of(start(TERM_PROGRAM=program))
    assert go(session).reached == "window"
    assert commands.ran == [f"osascript - {terminal_json(session)['tty']}"]
    assert app in commands.input


def test_refused_automation_is_explained_and_the_app_still_comes_up(start, commands):
    commands.add("osascript", "echo 'Not authorized (-1743)' >&2; exit 1")
    commands.add("open")
    visit = go(session_of(start(TERM_PROGRAM="iTerm.app", __CFBundleIdentifier="i")))
    assert visit.reached == "window"
    assert "Automation" in visit.text


def test_windows_terminal_is_raised_from_wsl(start, commands):
    commands.add("powershell.exe")
    assert go(session_of(start(WT_SESSION="x"))).text == "Raised its Windows Terminal window."


def test_sway_focuses_the_nearest_parent_that_has_a_window(start, commands):
    foot = start(commands.named("foot"), "-c", "(sleep 600; :); :", SWAYSOCK="/s")
    commands.add("swaymsg", f'case "$1" in -t|*={foot}]*) ;; *) exit 2;; esac')
    assert go(session_of(child_of(foot))).reached == "window"
    assert commands.ran[-1] == f"swaymsg [pid={foot}] focus"


def test_inherited_variables_do_not_lead_to_another_terminal(start, commands):
    inherited = KITTY | X11 | {"TMUX": "/t,1,0", "TMUX_PANE": "%1"}
    alacritty = start(commands.named("alacritty"), "-c", "sleep 600; :", **inherited)
    commands.add("wmctrl", f"echo '0x000000ff 0 0 host other'; echo '0x00000abc 0 {alacritty} h t'")
    assert go(session_of(child_of(alacritty))).text == "Raised its terminal window."
    assert commands.ran == ["wmctrl -lp", "wmctrl -i -a 0x00000abc"]


def test_of_one_programs_windows_only_a_named_one_is_raised(start, commands):
    server = start(commands.named("gnome-terminal"), "-c", "sleep 600; :", DISPLAY=":77")
    commands.add("wmctrl", f"echo '0x01 0 {server} h ~/blog'; echo '0x02 0 {server} h ~/shop'")
    assert go(session_of(child_of(server))).ok
    assert commands.ran[-1] == "wmctrl -i -a 0x00000002"
    assert "has 2 windows" in go(session_of(child_of(server), cwd="/docs")).text


@pytest.mark.parametrize(
    ("variables", "reached", "text"),
    [
        ({}, None, "It has no window on this computer."),
        (X11, None, "The wmctrl command is not installed."),
        ({"WAYLAND_DISPLAY": "w"}, None, "This Wayland desktop lets no program raise a window."),
        (KITTY | X11, "pane", "Selected its kitty pane. The wmctrl command is not installed."),
        ({"KITTY_WINDOW_ID": "4"}, None, "Set allow_remote_control and listen_on in kitty.conf."),
        (KITTY | {"KITTY_WINDOW_ID": "4 or all"}, None, "Its environment has no usable KITTY_"),
    ],
)
def test_it_says_how_far_it_got(start, commands, variables, reached, text):
    commands.add("kitty")
    visit = go(session_of(start(**variables)))
    assert (visit.reached, visit.ok, visit.text[: len(text)]) == (reached, bool(reached), text)


@pytest.mark.parametrize(("pane", "last_tab", "ok"), [("2", "2", True), ("9", "3", False)])
def test_old_zellij_is_searched_by_tab_and_put_back_if_that_fails(
    start, commands, tmp_path, pane, last_tab, ok
):
    tab = tmp_path / "tab"
    tab.write_text("3\n")
    commands.add(
        "zellij",
        f"""case $3 in
            focus-pane-id) exit 2;;
            query-tab-names) seq 4;;
            go-to-tab) echo $4 > {tab};;
            list-clients) echo CLIENT_ID; echo "1 terminal_$(cat {tab}) x";;
        esac""",
    )
    visit = go(session_of(start(ZELLIJ_SESSION_NAME="work", ZELLIJ_PANE_ID=pane)))
    assert (visit.ok, tab.read_text().strip()) == (ok, last_tab)


def test_zellij_is_followed_to_the_terminal_attached_now(start, commands):
    commands.add("zellij")
    commands.add("wmctrl")
    start(commands.named("zellij"), "-c", "sleep 600; :", "attach", "sidelight-test", **X11)
    inside = start(ZELLIJ_SESSION_NAME="sidelight-test", ZELLIJ_PANE_ID="2", WINDOWID="1")
    assert go(session_of(inside)).reached == "window"
    focus = "zellij --session=sidelight-test action focus-pane-id terminal_2"
    assert commands.ran == [focus, *RAISE]


def test_codexs_daemon_leads_to_the_one_terminal_in_its_folder(start, commands, tmp_path):
    commands.add("wmctrl")
    codex = [commands.named("codex"), "-c", "sleep 600; :"]
    daemon = start(*codex, "--managed-daemon", tty=False, DISPLAY=":77", WINDOWID="1")
    session = session_of(daemon, str(tmp_path.resolve()), "codex")
    assert "No Codex terminal is open in its folder" in go(session).text
    assert terminal_json(session) == {"program": None, "pane": None, "tty": None, "pid": daemon}
    start(*codex, **X11)
    assert go(session).ok
    assert commands.ran == RAISE
    assert go(session_of(None, session.cwd, "codex")).ok
    start(*codex, **X11)
    assert "2 Codex terminals are open in its folder" in go(session).text


def test_only_the_named_variables_are_kept_or_passed_on(start, commands):
    commands.add("wmctrl", f"env > {commands.folder}/env")
    pid = start(API_KEY="secret", **X11)
    assert Origin.of(pid, None).variables == X11
    go(session_of(pid))
    passed = (commands.folder / "env").read_text()
    assert "DISPLAY=:77" in passed
    assert "secret" not in passed


def test_a_session_without_a_process_says_so():
    assert go(session_of(None)).text == "Its process is not known."
    assert go(session_of(2**22 + 1)).text == "Its process has ended."
