"""The bare command's offer to flash a likely board."""

import click
import pytest

from sidelight.cli import first_run
from sidelight.settings.store import load_settings
from tests.support.flashing import Cable, board_to_flash, usb_port


@pytest.fixture
def offer(monkeypatch):
    """Runs the first-run offers in a terminal, with these answers. Gives the questions."""
    monkeypatch.setenv("PATH", "")  # no client, and no WSL

    def run(*answers):
        asked, answers = [], list(answers)
        with monkeypatch.context() as patch:
            patch.setattr(first_run, "is_attended", lambda: True)
            patch.setattr("sys.stdout.isatty", lambda: True)
            patch.setattr(click.termui, "visible_prompt_func", lambda _: answers.pop(0))
            patch.setattr(click, "confirm", spy(click.confirm, asked))
            first_run.offer_set_up()
        assert not answers
        return asked

    return run


def spy(ask, asked):
    return lambda question, default: asked.append(question) or ask(question, default)


def test_a_declined_port_is_never_opened_or_offered_again(usb, offer):
    with Cable() as cable:
        usb.append(usb_port(cable.port))
        assert "may be a board" in offer("")[0]
        assert offer() == []
    assert cable.opened == 0


@pytest.mark.slow
def test_an_accepted_board_is_set_up(usb, offer, root, micropython):
    with board_to_flash(root, "t-display", micropython, installed="t-display") as board:
        usb.append(usb_port(board.port))
        offer("y", "y", "y", "y", "top")
    assert load_settings().displays["t-display"].has_link
