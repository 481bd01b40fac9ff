import pytest


@pytest.fixture(autouse=True)
def no_terminal_around(monkeypatch):
    """Or a test would split the pane that runs it, and fill its user's clipboard."""
    names = "TMUX TMUX_PANE ZELLIJ_SESSION_NAME WEZTERM_PANE DISPLAY WAYLAND_DISPLAY PAGER NO_COLOR"
    for name in names.split():
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSH_CONNECTION", "127.0.0.1 1 127.0.0.1 22")
