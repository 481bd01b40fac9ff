import sys

import psutil
import pytest

from sidelight.control.terminals import TerminalError, find_pane
from sidelight.control.terminals.pane import draft_on
from tests.support.relay import until
from tests.support.terminals import box_command, session_of, typed

RULE = "\x1b[38;5;244m" + "─" * 30 + "\x1b[39m"


@pytest.mark.parametrize(
    ("box", "draft"),
    [
        ("❯\xa0\x1b[7m \x1b[0m", ""),
        ("\x1b[1m›\x1b[0m \x1b[2mAsk Codex to do anything\x1b[0m", ""),
        ('❯ \x1b[7mT\x1b[0;2mry "fix the tests"\x1b[0m', ""),
        ("❯ \x1b[7mx\x1b[0m", "x"),
        ("❯ \x1b[38;5;2mgreen\x1b[0m", "green"),
        ("❯ \n  second line", "secondline"),
        ("!\xa0\x1b[7m \x1b[0m", None),
        (" Do you want to proceed?\n ❯ 1. Yes", None),
    ],
)
def test_the_input_box_is_read(box, draft):
    assert draft_on(f"● Noted.\n{RULE}\n{box}\n{RULE}\n  manual mode on\n") == draft


def test_a_box_that_the_agent_printed_does_not_hide_a_dialog():
    assert draft_on(f"{RULE}\n❯ \n{RULE}\n Do you want to proceed?\n ❯ 1. Yes\n") is None
    assert draft_on("$ ") is None


@pytest.mark.needs("tmux")
class TestInTmux:
    @pytest.fixture
    def pane(self, tmux, tmp_path):
        def open_box(**screens):
            self.id, self.pid = tmux.pane("new-session", command=box_command(tmp_path, **screens))
            until(lambda: (tmp_path / "keys").exists() and "──" in tmux("capture-pane", "-p"))
            return find_pane(session_of(self.pid))

        return open_box

    def test_a_prompt_is_pasted_and_then_sent(self, pane, tmp_path):
        box = pane()
        box.paste_prompt("-1; é\nC-c")
        box.send_escape()
        until(lambda: typed(tmp_path) == "\x1b[200~-1; é\rC-c\x1b[201~\r\x1b")

    @pytest.mark.parametrize(
        ("shown", "prompt", "reason"),
        [
            ("❯ half", "1", "holds a draft"),
            (" Proceed?\n ❯ 1. Yes", "1", "question or a menu"),
            ("❯ ", "x\x1b[201~1", "control characters"),
            ("❯ ", "!ls", "shell command"),
        ],
    )
    def test_nothing_is_typed_in_doubt(self, pane, tmp_path, shown, prompt, reason):
        box = pane(shown=shown)
        with pytest.raises(TerminalError, match=reason):
            box.paste_prompt(prompt)
        box.send_escape()
        assert until(lambda: typed(tmp_path)) == "\x1b"

    def test_enter_is_not_pressed_on_a_dialog_that_came_up_meanwhile(self, pane, tmp_path):
        box = pane(after=" Proceed?\n ❯ 1. Yes")
        with pytest.raises(TerminalError, match="question or a menu"):
            box.paste_prompt("Go on")
        box.send_escape()
        until(lambda: typed(tmp_path) == "\x1b[200~Go on\x1b[201~\x1b")

    def test_keys_are_not_sent_to_panes_that_copy_them(self, pane, tmux):
        box = pane()
        tmux("set-option", "-w", "-t", self.id, "synchronize-panes", "on")
        with pytest.raises(TerminalError, match="synchronised"):
            box.send_escape()

    def test_a_client_in_the_background_gets_no_keys(self, tmux):
        _, shell = tmux.pane("new-session", command="sh -mc 'sleep 600 & wait'")
        [client] = until(psutil.Process(shell).children)
        until(lambda: client.name() == "sleep")
        with pytest.raises(TerminalError, match="Another program"):
            find_pane(session_of(client.pid)).send_escape()

    def test_a_client_that_only_inherited_a_pane_has_none(self, start, tmux):
        pane, _ = tmux.pane("new-session")
        assert find_pane(session_of(start(TMUX=f"{tmux.command[-1]},1,0", TMUX_PANE=pane))) is None


def test_wezterm_is_read_before_and_after_a_paste(start, commands):
    screen = f"printf '%s\\n' ──── \"❯ $(cat {commands.folder}/input)\" ────"
    commands.add("wezterm", f'[ "$2" != get-text ] || {screen}')
    client = "import pty; pty.spawn(['sleep', '600'])"
    (gui := commands.folder / "wezterm-gui").symlink_to(sys.executable)
    pid = start(gui, "-c", client, tty=False, WEZTERM_PANE="7")
    [child] = until(lambda: [c for c in psutil.Process(pid).children() if c.name() == "sleep"])
    find_pane(session_of(child.pid)).paste_prompt("Go on")
    assert [line.split()[2] for line in commands.ran] == ["get-text", "send-text"] * 2
    assert commands.input == "Go on\r"
