"""Getting a chip into its bootloader and out again, with real esptool."""

import subprocess
from contextlib import ExitStack

import click
import pytest

from sidelight.boards.catalogue import find_board
from sidelight.setup.flashing import rom
from sidelight.setup.flashing.repl import open_repl
from sidelight.setup.flashing.usb import Plug
from tests.support.commands import posix_only
from tests.support.flashing import (
    Bootloader,
    Cable,
    board_to_flash,
    flash,
    image_for,
    on_terminal,
    usb_port,
)
from tests.support.relay import until
from tests.support.reset_circuit import ResetCircuit, on_network


@pytest.fixture
def image(home, monkeypatch):
    monkeypatch.setenv("ESPTOOL_CONNECT_ATTEMPTS", "1")
    monkeypatch.setattr("sidelight.setup.flashing.repl.KNOCK_SECONDS", (0.1,))
    monkeypatch.setattr("sidelight.setup.flashing.stock.RETURN_SECONDS", 0.1)
    (home / "image.bin").write_bytes(image_for())
    return home / "image.bin"


@pytest.mark.slow
@pytest.mark.parametrize("has_capacitor", [True, False])
def test_boot_is_asked_for_once_and_only_where_the_lines_cannot_do_it(
    image, monkeypatch, has_capacitor
):
    chip, asked = Bootloader(size=256 * 1024), []  # pyserial reads such a port byte by byte
    circuit = ResetCircuit(chip, has_capacitor)

    def user_reads(text):
        asked.append(text)
        circuit.is_boot_held = "keep holding BOOT" in text

    monkeypatch.setattr(click, "echo", user_reads)
    with on_network(circuit) as port:
        bootloader = rom.Bootloader(Plug(port, ExitStack()), find_board("cyd"))
        if not has_capacitor:
            assert bootloader.back_up(rom.SAFE_BAUD).read_bytes() == chip.flash
            circuit.is_boot_held = False
        bootloader.erase_and_write(image)
    assert chip.written
    assert len(asked) == (0 if has_capacitor else 1)


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize(
    ("failures", "arguments", "answers", "written", "message"),
    [
        (9, [], "y\ny\ny\n", True, "Erase without one?"),
        (9, [], "y\ny\nn\nn\n", False, "--no-backup goes on without one"),
        (9, ["--yes"], None, False, "nothing was erased"),
        (1, ["--yes"], None, True, "Saved "),
    ],
)
def test_a_failed_backup_is_skipped_only_if_the_user_says_so(
    image, failures, arguments, answers, written, message
):
    chip = Bootloader()
    chip.failing_reads = failures
    with on_terminal(chip) as port:
        options = ("--port", port, "--board", "cyd", "--image", str(image), *arguments)
        output = flash(*options, input=answers, code=1)
    assert message in output and "BOOT" not in output
    assert chip.written == written


@pytest.mark.slow
def test_the_missing_macos_driver_is_named(image):
    chip = Bootloader()
    chip.takes_stub = False
    with Cable(bootloader=chip) as cable:
        options = ("--port", cable.port, "--board", "cyd", "--image", str(image), "--yes")
        assert "WCH's CH34x driver" in flash(*options, code=1)


@pytest.mark.parametrize(
    ("usb_id", "requested", "after"),
    [
        ("303a:1001", False, "watchdog-reset"),
        ("303a:1001", True, "hard-reset"),
        ("1a86:55d4", False, "hard-reset"),
    ],
)
def test_built_in_usb_leaves_its_bootloader_by_the_watchdog(
    image, usb, monkeypatch, usb_id, requested, after
):
    commands = []

    def esptool(command, **_):
        commands.append(command)
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, "run", esptool)
    usb.append(usb_port("port", usb_id))
    rom.Bootloader(Plug("port", ExitStack()), find_board("trmnl"), requested).erase_and_write(image)
    assert [command[command.index("--after") + 1] for command in commands] == [after]


@pytest.mark.slow
def test_no_ctrl_c_follows_the_request_for_the_bootloader(root, micropython):
    with (
        board_to_flash(root, "cyd", micropython, over_socket=True, expect_problems=True) as board,
        Cable(board) as cable,
    ):
        with open_repl(cable.port) as repl:
            repl.enter_bootloader()
        until(lambda: cable.closed)
    assert cable.sent.rpartition(b"bootloader()")[2] == b"\x04"
