"""The test card's questions, answered by looking at the simulated glass."""

import json
import re
import threading
from itertools import product

import pytest
import serial

from sidelight.boards.catalogue import find_board, user_boards_path
from sidelight.settings.store import load_settings
from sidelight.setup.flashing.calibration import crosses, fit
from sidelight.setup.flashing.card_link import card_link
from sidelight_layouts.panel import Panel
from sidelight_sim.still import render
from tests.support.commands import posix_only, sidelight
from tests.support.flashing import board_to_flash, flash


def proper_card(board):
    model = board.board
    return render({"shape": "card"}, Panel(*board.circuit.size, model.dpi, touch=True))


def looks_like(picture, other):
    pairs = zip(picture.tobytes(), other.tobytes(), strict=False)
    return picture.size == other.size and all(abs(a - b) < 16 for a, b in pairs)


def override(text):
    user_boards_path().parent.mkdir(parents=True, exist_ok=True)
    user_boards_path().write_text(text)


@pytest.mark.slow
def test_the_answers_mend_inversion_color_order_and_rotation(root, micropython):
    panel = find_board("cyd")
    override('[boards.cyd]\ndisplay.invert = true\ndisplay.color_order = "rgb"\n')
    with board_to_flash(root, panel, micropython, installed="cyd") as board:
        board.circuit.rotation = 180  # stood so that the card's top, at 90, is on the left
        flash("--port", board.port, "--name", "desk", input="y\nn\nn\nleft\nn\n")
        assert looks_like(board.still_picture(), proper_card(board))
    display = load_settings().displays["desk"]
    assert (display.invert, display.color_order, display.rotation) == (False, "bgr", 180)


@pytest.mark.slow
def test_another_panel_is_tried_until_the_card_is_legible(root, micropython):
    options = {"installed": "cyd", "expect_problems": True}
    with board_to_flash(root, "cyd-st7789", micropython, **options) as board:
        output = flash("--port", board.port, "--no-calibrate", input="n\ny\ny\ny\ntop\n")
        assert "Trying another panel" in output
        assert looks_like(board.still_picture(), proper_card(board))
    assert [each.board for each in load_settings().displays.values()] == ["cyd-st7789"]


@pytest.mark.slow
@posix_only
def test_a_port_that_is_slow_to_become_free_is_waited_for(root, micropython):
    with board_to_flash(root, "cyd", micropython, installed="cyd") as board:
        threading.Timer(0.5, serial.Serial(board.port, exclusive=True).close).start()
        with card_link(board.port) as link:
            assert link.hello.board == "cyd"


@pytest.mark.slow
def test_a_board_with_no_other_panel_says_what_to_try(root, micropython):
    with board_to_flash(root, "tc001", micropython, installed="tc001") as board:
        assert "another --board" in flash("--port", board.port, input="n\n", code=1)
    assert load_settings().displays == {}


@pytest.mark.slow
def test_pressing_the_crosses_finds_the_panels_true_axes(root, micropython):
    panel = find_board("cyd")
    override("[boards.cyd.touch]\nswap_axes = true\nx_range = [900, 3000]\n")
    with board_to_flash(root, panel, micropython, installed="cyd") as board:
        board.circuit.rotation = 270

        def user():
            for cross in crosses(320, 240):
                board.wait_for_view(lambda view, cross=cross: view.get("cross") == list(cross))
                board.tap(cross, 0.3)

        finger = threading.Thread(target=user)
        finger.start()
        output = flash("--port", board.port, "--yes", "--rotation", "270", "--calibrate")
        finger.join()
    assert "Touch is calibrated" in output
    stored = json.loads((root / "sidelight" / "settings.json").read_text())
    assert stored["calibration"] == pytest.approx([0, 3800, 240, 200, 3700], abs=40)
    assert stored["calibration"][0] == 0


@pytest.mark.parametrize(("rotation", "swap"), list(product((0, 90, 180, 270), (0, 1))))
def test_a_calibration_is_the_same_at_every_rotation(rotation, swap):
    board, readings = find_board("cyd"), {}
    for cross in crosses(*board.size(rotation)):
        (x, y), (width, height) = cross, board.size(rotation)
        for _ in range(rotation // 90):
            x, y, width, height = height - 1 - y, x, height, width
        reading = (3800 - 15 * x, 200 + 11 * y)
        readings[cross] = reading[::-1] if swap else reading
    assert fit(board, rotation, readings) == [swap, 3800, 3800 - 15 * 239, 200, 200 + 11 * 319]


@pytest.mark.parametrize(
    "readings",
    [
        [(500, 500)] * 4,
        [(500, 500), (510, 505), (515, 520), (502, 515)],
        [(500, 500), (3500, 500), (2000, 2000), (500, 3500)],
    ],
)
def test_touches_that_miss_the_crosses_give_no_calibration(readings):
    assert fit(find_board("cyd"), 0, dict(zip(crosses(240, 320), readings, strict=True))) is None


@pytest.mark.slow
def test_stopping_at_a_question_says_how_to_go_on(root, micropython, monkeypatch):
    def press_ctrl_c(question, default):
        raise KeyboardInterrupt

    monkeypatch.setattr("click.confirm", press_ctrl_c)
    with board_to_flash(root, "cyd", micropython, installed="cyd") as board:
        assert "not finished" in flash("--port", board.port, code=1)
        assert "cyd is ready" in flash("--port", board.port, "--yes")


@pytest.mark.slow
@pytest.mark.parametrize(("red", "code"), [("y", 0), ("n", 1)])
def test_doctor_reports_what_the_user_saw_and_the_board_measured(root, micropython, red, code):
    with board_to_flash(root, "cyd", micropython, installed="cyd") as board:
        answers = f"y\ny\ny\ny\n{red}\n"
        said = sidelight("doctor", "--board", "--port", board.port, input=answers, code=code).output
        assert looks_like(board.still_picture(), proper_card(board))
    report = dict(re.findall(r"^(\S.{21}) (.+)$", said.split("```")[1], re.M))
    report = {name.strip(): value for name, value in report.items()}
    assert report["red"] == {"y": "yes", "n": "NO"}[red]
    for figure in ("boot", "paint", "Python heap free", "ESP-IDF heap free"):
        assert re.fullmatch(r"[1-9][\d,]* (ms|bytes)", report[figure]), report
    assert ("--adjust" in said) == bool(code)
