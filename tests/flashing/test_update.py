"""`flash --display`: through a real relay, to the firmware on real MicroPython."""

import json
import shutil
from contextlib import contextmanager
from itertools import pairwise

import pytest
import serial

from sidelight.boards import bundle
from sidelight.boards.catalogue import find_board
from sidelight.settings.store import update_settings
from sidelight_sim.flash import Flash
from sidelight_sim.interpreter import install_firmware
from tests.links.desk import shows, start_session
from tests.support.flashing import RACE, files_in, flash, power_up
from tests.support.simulated import running_relay, simulated

BOARD = "tc001"  # which has the least to draw
BRISK = 2  # as fast as a board's clock can go beside a relay
OLD = {"version": "0.0.1", "build": "old"}


def new_files(board=BOARD):
    return bundle.slot_files(find_board(board), compiled=True)


def running_files(root):
    return files_in(root / "sidelight" / (root / "sidelight" / "slot").read_text())


@contextmanager
def old_display(root, micropython, board_id=BOARD, link="usb", **options):
    """Its spare slot has a version older still: one file lacking, one other, one too many."""
    install_firmware(root, find_board(board_id), compiled=True)
    running, spare = root / "sidelight" / "a", root / "sidelight" / "b"
    (running / "firmware.json").write_text(json.dumps(OLD))
    with (running / "board.json").open("a") as file:
        file.write(" ")
    unused = running / "sidelight_layouts" / "shapes" / "gauges.mpy"
    unused.write_bytes(unused.read_bytes()[::-1])
    shutil.copytree(running, spare)
    (spare / "sidelight_fw" / "wire.mpy").unlink()
    (spare / "sidelight_fw" / "app.py").write_text("raise SystemExit")
    options |= {"link": link, "remembered": None if link == "usb" else "desk"}
    with simulated(board_id, micropython, root=root, speed=BRISK, **options) as board:
        if link == "usb":
            hello = board.wait_until(lambda: board.wire.hello)
            update_settings({("displays", "desk"): {"id": hello["id"], "port": board.port}})
        yield board


def sent(board, wanted):
    return [payload for kind, payload in board.wire.to_board if kind == wanted]


@pytest.mark.slow
def test_a_running_relay_carries_it_over_wifi_to_a_display_with_a_full_deck(root, micropython):
    with old_display(root, micropython, "cyd", "wifi") as board, running_relay():
        shutil.rmtree(root / "sidelight" / "b")
        old = running_files(root)
        for number in range(8):
            start_session(f"project-{number}")
        shows(board, "project-")

        output = flash("--display", "Desk")
        assert "Sending 3 of" in output
        assert "desk now runs" in output
        assert running_files(root) == new_files("cyd")
        assert files_in(root / "sidelight" / "a") == old
        assert "Updating" in [view.get("title") for view in sent(board, "view")]
        shows(board, "project-")
        assert board.serial.received == 0

        boots, until = board.chip.boots, board.now + 130
        board.set_speed(RACE)
        board.wait_until(lambda: board.now > until)
        assert board.chip.boots == boots  # the watchdog is off again


@pytest.mark.slow
def test_it_needs_no_running_relay_and_a_second_update_changes_nothing(root, micropython):
    with old_display(root, micropython, link="wifi") as board:
        flash("--display", "desk")
        assert running_files(root) == new_files()
        before, boots = files_in(root), board.chip.boots
        assert "up to date" in flash("--display", "desk")
        assert (files_in(root), board.chip.boots) == (before, boots)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "old", "new", "sign"),
    [
        ("start", "import machine", "import absent", b"ImportError"),
        ("wifi", "import network", "import absent", b"no radio"),
        ("updater", "import machine", "import absent", b"ImportError"),
    ],
    ids=["does not load", "reaches no relay", "crashes and could never be updated"],
)
def test_a_new_version_that_fails_gives_way_to_the_old(
    root, micropython, monkeypatch, module, old, new, sign
):
    with old_display(root, micropython, link="wifi", expect_problems=True) as board:
        read, before = bundle._source, running_files(root)

        def released_with_a_fault(path):
            faulty = path.name == f"{module}.py" and path.parent.name == "sidelight_fw"
            return read(path).replace(old.encode(), new.encode()) if faulty else read(path)

        def hurry_the_trial(data, from_board):
            if b"POWERON_RESET" in data:
                is_trial = (root / "sidelight" / "next").exists()
                board.set_speed(RACE if is_trial and module != "updater" else BRISK)

        monkeypatch.setattr(bundle, "_source", released_with_a_fault)
        board.listeners.append(hurry_the_trial)
        assert "is back on 0.0.1 (old)" in flash("--display", "desk", code=1)
        assert sign in board.usb.console
        assert board.wire.hello["firmware"] == OLD
        assert running_files(root) == before


@pytest.mark.slow
def test_power_lost_at_any_step_leaves_a_display_that_starts(root, home, micropython, monkeypatch):
    """The board's files are recorded around each file operation, and each state is booted."""
    states, seen, locate = [], set(), Flash.locate

    def record(flash, path):
        files = [each for each in root.rglob("*") if each.is_file()]
        sizes = frozenset((each, each.stat().st_size, each.stat().st_ino) for each in files)
        if sizes not in seen:
            seen.add(sizes)
            states.append(files_in(root))
        return locate(flash, path)

    def record_changes(flash, path):
        is_steady = path.startswith(("sidelight/a", "/sidelight/a")) or "sidelight/" not in path
        return (locate if is_steady else record)(flash, path)

    with old_display(root, micropython), monkeypatch.context() as patch:
        old = running_files(root)
        patch.setattr(Flash, "locate", record_changes)
        flash("--display", "desk")
        states.append(files_in(root))

    # A file that was being written may be empty, too.
    for before, after in list(pairwise(states)):
        for name, content in after.items() - before.items():
            if content and before.get(name + ".new") != content and "tried" not in name:
                states.append(before | {name: b""})

    new, outcomes, cut = bundle.firmware_identity(find_board(BOARD)), set(), home / "cut"
    with simulated(BOARD, micropython, root=cut, speed=RACE) as board:
        for state in states:
            board.lose_power()
            shutil.rmtree(cut)
            for name, content in state.items():
                (cut / name).parent.mkdir(parents=True, exist_ok=True)
                (cut / name).write_bytes(content)
            board.wire.hello = None
            power_up(board)
            started = board.wait_until(lambda: board.wire.hello)["firmware"]
            kept = running_files(cut)
            assert kept in (old, new_files())
            assert started == (OLD if kept == old and "sidelight/next" not in state else new)
            outcomes.add((started == new, kept == old))
    assert outcomes == {(False, True), (True, True), (True, False)}


@pytest.mark.slow
def test_the_command_rides_out_power_cuts_and_a_cut_trial_is_no_update(root, micropython):
    with old_display(root, micropython) as board, running_relay():
        cuts = [b'"list"', b'"remove"', b'"write"', b'"copy"', b'"keep"']

        def cut_power(data, from_board):
            if not from_board and (due := [cut for cut in cuts if cut in data]):
                cuts.remove(due[0])
                board.reset()

        board.listeners.append(cut_power)
        assert "is back on 0.0.1" in flash("--display", "desk", code=1)
        assert cuts == []
        assert "Sending 0 of" in flash("--display", "desk")
        assert running_files(root) == new_files()


@pytest.mark.slow
def test_a_file_that_the_flash_damages_is_never_started(root, micropython):
    with old_display(root, micropython) as board:

        def wear_out(data, from_board):
            if b'"list"' in data and any("write" in step for step in sent(board, "update")):
                (root / "sidelight" / "b" / "sidelight_fw" / "app.mpy").write_bytes(b"M\6")

        board.listeners.append(wear_out)
        assert "app.mpy' arrived damaged" in flash("--display", "desk", code=1)
        assert board.chip.boots == 1
        assert not (root / "sidelight" / "next").exists()


@pytest.mark.slow
def test_the_board_refuses_bad_steps_and_never_spoils_its_way_back(root, micropython):
    with old_display(root, micropython) as board, running_relay() as relay:

        def error_for(*step):
            body = {"display": board.wire.hello["id"], "step": step}
            return board.wait_until(lambda: relay.post("/v1/updates", body))["error"]

        old = running_files(root)
        for step in ([], ["melt", "x"], ["write", "../a/board.json", 0, ""], ["copy", "gone"]):
            assert error_for(*step)
        assert board.chip.boots == 1

        shutil.copytree(root / "sidelight" / "a", root / "sidelight" / "b", dirs_exist_ok=True)
        assert error_for("remove", "sidelight_fw/app.py") is None
        assert (error_for("try"), error_for("restart")) == (None, None)
        assert "way back" in error_for("remove", "board.json")
        assert running_files(root) == old


@pytest.mark.slow
def test_the_updater_leaves_the_heap_after_each_step(root, micropython):
    with old_display(root, micropython) as board:
        with running_relay() as relay:
            body = {"display": board.wire.hello["id"], "step": ["begin"]}
            board.wait_until(lambda: relay.post("/v1/updates", body))
        with serial.serial_for_url(board.port) as port:
            port.write(b"\x03")
            board.wait_until(lambda: board.wire.console.endswith(b">>> "))
            port.write(b"print(sys.modules, dir(sys.modules['sidelight_fw']), 6 * 7)\r")
            board.wait_until(lambda: b" 42\r\n" in board.wire.console)
    loaded = board.wire.console.rpartition(b"6 * 7")[2]
    assert b"storage" in loaded
    assert b"updater" not in loaded


@pytest.mark.slow
def test_the_cable_calls_off_an_update_that_was_left_waiting(root, micropython):
    with old_display(root, micropython) as board:
        (root / "sidelight" / "next").write_text("b")
        assert "desk is ready" in flash("--port", board.port, "--yes")
        assert not list((root / "sidelight").glob("[nt]*"))


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--display", "shelf"], 1, "There is no display shelf. Known: desk."),
        (["--display", "desk"], 1, "desk does not answer"),
        (["--display", "desk", "--rotation", "0"], 2, "--rotation needs the cable"),
        (["--display", "desk", "--erase"], 2, "--erase needs the cable"),
    ],
)
def test_what_cannot_be_done_is_said(monkeypatch, arguments, code, message):
    monkeypatch.setattr("sidelight.setup.flashing.by_air.AWAY_SECONDS", 0.1)
    update_settings({("displays", "desk", "id"): "aa11"})
    assert message in flash(*arguments, code=code)
