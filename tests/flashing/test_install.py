"""Real mpremote against a simulated board on real MicroPython."""

import pytest

from sidelight.boards.bundle import firmware_identity, main_py, slot_files
from sidelight.boards.catalogue import find_board
from sidelight.errors import UserError
from sidelight.settings.store import load_settings
from sidelight.setup.flashing import by_cable
from sidelight.setup.flashing.repl import open_repl
from sidelight_sim.hosts import on_desk
from sidelight_sim.scenes import SceneDesk
from tests.support.commands import sidelight
from tests.support.flashing import Cable, board_to_flash, files_in, flash, power_up

KEYS = b'{"version": 1, "secret": "s"}'


def install(port, board_id):
    with open_repl(port) as repl:
        by_cable.install(repl, find_board(board_id))


def runs(board, board_id):
    """Wait until it says hello as that build."""
    wanted = firmware_identity(find_board(board_id))
    return board.wait_until(lambda: board.wire.hello and board.wire.hello["firmware"] == wanted)


@pytest.mark.slow
def test_an_empty_board_shows_the_deck_from_the_installed_files_alone(root, micropython):
    with board_to_flash(root, "cyd", micropython) as board:
        output = flash("--port", board.port, "--board", "cyd", "--yes")
        assert "cyd is ready" in output
        assert files_in(root / "sidelight" / "a") == slot_files(find_board("cyd"), compiled=True)
        assert (root / "main.py").read_bytes() == main_py()
        assert board.view["shape"] == "card"
        assert load_settings().displays["cyd"].id == board.wire.hello["id"]
        assert load_settings().displays["cyd"].port is None  # tomorrow it is somebody's terminal

        board.reset()
        with on_desk(board.port, SceneDesk("design"), "deck") as board.host:
            picture = board.settle()
        assert board.view["shape"] == "deck"
        assert len(picture.getcolors(1 << 16)) > 20
        assert board.serial.dropped == 0


@pytest.mark.slow
def test_an_upgrade_sends_only_what_changed_and_keeps_the_old_slot_and_the_keys(root, micropython):
    with board_to_flash(root, "cyd", micropython, installed="cyd-usbc") as board:
        (root / "sidelight" / "keys.json").write_bytes(KEYS)
        (root / "sidelight" / "b").mkdir()
        (root / "sidelight" / "b" / "stale.py").write_text("from an older version")
        old = files_in(root / "sidelight" / "a")
        runs(board, "cyd-usbc")

        assert "Sending 2 of" in flash("--port", board.port, "--board", "cyd", "--yes")
        runs(board, "cyd")
        assert files_in(root / "sidelight" / "b") == slot_files(find_board("cyd"), compiled=True)
        assert files_in(root / "sidelight" / "a") == old
        assert (root / "sidelight" / "keys.json").read_bytes() == KEYS

        again = flash("--port", board.port)  # with nobody there to answer a question
        assert "It was set up as cyd" in again
        assert "up to date" in again
        assert list(load_settings().displays) == ["cyd"]


@pytest.mark.slow
def test_a_cable_pulled_at_any_point_leaves_the_old_version_running(root, micropython):
    moments = [
        b"create('sidelight/b/board.json')",
        b"'sidelight/b/sidelight_fw/hardware.mpy')",
        b"create('sidelight/b/firmware.json')",
        b"create('sidelight/slot.new')",
        b"os.rename(",
    ]
    with (
        board_to_flash(root, "cyd", micropython, installed="cyd-usbc", over_socket=True) as board,
        Cable(board) as cable,
    ):
        for moment in moments:
            cable.sent, cable.pull_when = b"", lambda sent, moment=moment: moment in sent
            with pytest.raises(UserError, match="Plug it in again"):
                install(cable.port, "cyd")
            board.wire.hello = None
            board.reset()
            runs(board, "cyd-usbc")
        cable.pull_when = lambda sent: False
        install(cable.port, "cyd")
        runs(board, "cyd")


@pytest.mark.slow
def test_a_first_install_cut_short_is_finished_by_the_same_command(root, micropython):
    files = slot_files(find_board("tc001"), compiled=True)
    with (
        board_to_flash(root, "tc001", micropython, over_socket=True) as board,
        Cable(board) as cable,
    ):
        arguments = ("--port", cable.port, "--board", "tc001", "--yes")
        for pull_when in (lambda sent: len(sent) > 20_000, lambda sent: b"main.py.new" in sent):
            cable.sent, cable.pull_when = b"", pull_when
            assert "Plug it in again" in flash(*arguments, code=1)
            assert not (root / "main.py").exists()
            power_up(board)
        cable.pull_when = lambda sent: False
        assert "tc001 is ready" in flash(*arguments)
        assert files_in(root / "sidelight" / "a") == files


@pytest.mark.slow
def test_a_damaged_file_is_never_started(root, micropython):
    with (
        board_to_flash(root, "cyd", micropython, installed="cyd-usbc", over_socket=True) as board,
        Cable(board) as cable,
    ):
        cable.garble = lambda data: data.replace(b"(b'eyJ", b"(b'eyK")  # JSON, in base 64
        with pytest.raises(UserError, match=r"board\.json' arrived damaged"):
            install(cable.port, "cyd")
        assert (root / "sidelight" / "slot").read_text() == "a"


@pytest.mark.slow
def test_someone_elses_main_is_replaced_only_when_agreed_and_then_kept(root, micropython):
    theirs = b"print('weather station')\n"
    with board_to_flash(root, "cyd", micropython, installed="cyd") as board:
        (root / "main.py").write_bytes(theirs)
        power_up(board)
        before, arguments = files_in(root), ("--port", board.port, "--board", "cyd")
        assert "Nothing was changed" in flash(*arguments, input="\n", code=1)
        assert "pass --yes" in flash(*arguments, code=1)
        assert files_in(root) == before

        flash(*arguments, "--yes")
        assert (root / "main.py").read_bytes() == main_py()
        assert (root / "main.py.before-sidelight").read_bytes() == theirs


def test_a_board_with_another_chip_is_left_alone(root):
    with board_to_flash(root, "cyd") as board:
        output = flash("--port", board.port, "--board", "trmnl", "--yes", code=1)
    assert "chip is esp32, but trmnl has an esp32s3" in output
    assert files_in(root) == {}


@pytest.mark.slow
def test_firmware_that_cannot_start_is_reported_with_its_traceback(root, micropython, monkeypatch):
    monkeypatch.setattr("sidelight.frontends.board.connection.SILENT_SECONDS", 3)
    # A Core2 needs a power chip, which this board does not have.
    with board_to_flash(root, "cyd", micropython, installed="core2", expect_problems=True) as board:
        board.set_speed(2)
        output = flash("--port", board.port, "--yes", code=1)
    assert "does not start" in output
    assert "Traceback" in output
    assert load_settings().displays == {}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["settings.json", "pairing.json"])
def test_a_newer_sidelights_files_are_refused_and_kept(root, micropython, name):
    with board_to_flash(root, "cyd", micropython, installed="cyd") as board:
        (root / "sidelight" / name).write_text('{"version": 2}')
        before = files_in(root)
        arguments = ("--port", board.port, "--yes")
        assert "newer Sidelight" in flash(*arguments, "--board", "cyd-usbc", code=1)
        assert "newer Sidelight" in sidelight("pair", "--wifi", *arguments, code=1).stderr
        assert files_in(root) == before


def test_an_answer_damaged_on_the_cable_is_a_plain_error(root, micropython):
    with board_to_flash(root, "cyd", micropython, over_socket=True) as board, Cable(board) as cable:
        cable.garble = lambda data: data.replace(b"print(repr(", b"print(type(")
        assert "arrived damaged" in flash("--port", cable.port, "--board", "cyd", code=1)
