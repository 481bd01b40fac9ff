"""Getting MicroPython onto a board: a download site on loopback, and real esptool."""

import pytest

from sidelight.boards.catalogue import find_board
from sidelight.errors import UserError
from sidelight.paths import state_dir
from sidelight.setup.flashing.images import download_image
from sidelight.setup.flashing.repl import Interpreter
from sidelight.setup.flashing.stock import shortcoming
from tests.support.commands import posix_only
from tests.support.flashing import (
    Bootloader,
    Cable,
    board_to_flash,
    download_site,
    flash,
    image_for,
    on_terminal,
)

RELEASE = "ESP32_GENERIC-20260824-v1.29.0.bin"


def site_with(images, page="ESP32_GENERIC"):
    links = "".join(f'<a href="/resources/firmware/{name}">.bin</a>\n' for name in images)
    files = {f"/resources/firmware/{name}": content for name, content in images.items()}
    return {f"/download/{page}/": links.encode(), **files}


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("sidelight.setup.flashing.repl.KNOCK_SECONDS", (0.1,))


@pytest.mark.slow
def test_a_bare_chip_is_erased_written_and_set_up(root, micropython, monkeypatch):
    monkeypatch.setattr("sidelight.setup.flashing.repl.KNOCK_SECONDS", (1.5,))
    chip, image = Bootloader(), image_for()
    with (
        board_to_flash(root, "cyd", micropython, installed="cyd", over_socket=True) as board,
        Cable(board, chip) as cable,
    ):
        answers = "CYD\nn\ny\n" + "y\ny\ny\ntop\nn\n"
        output = flash("--port", cable.port, pages=site_with({RELEASE: image}), input=answers)
    assert "erases the whole board" in output
    assert "cyd is ready" in output
    assert chip.flash == (b"\xff" * 0x1000 + image).ljust(len(chip.flash), b"\xff")


@pytest.mark.slow
@posix_only
def test_a_backup_is_the_whole_flash_as_it_was(impatient, monkeypatch):
    monkeypatch.setattr("sidelight.setup.flashing.stock.RETURN_SECONDS", 0.1)
    chip, pages = Bootloader(), site_with({RELEASE: image_for()})
    factory = bytes(chip.flash)
    with on_terminal(chip) as port:
        output = flash("--port", port, "--board", "cyd", "--yes", pages=pages, code=1)
    assert "was written but does not answer" in output
    (backup,) = (state_dir() / "backups").iterdir()
    assert backup.read_bytes() == factory != chip.flash
    assert backup.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("arguments", "answers", "message"),
    [
        (["--board", "cyd"], "y\n\n", "Nothing was changed"),
        (["--board", "cyd"], None, "pass --yes or --backup"),
        (["--yes"], None, "Name the board with --board"),
        (["--board", "cyd", "--yes"], None, "pass it with --image"),
        (["--board", "xteink-x4", "--yes", "--no-backup"], None, "only after a backup"),
        (["--board", "xteink-x4"], "n\n", "can be permanent"),
    ],
)
def test_esptool_is_not_started_until_all_is_agreed(impatient, arguments, answers, message):
    with Cable(bootloader=Bootloader()) as cable:
        assert message in flash("--port", cable.port, *arguments, input=answers, code=1)
    assert b"\xc0" not in cable.sent


@pytest.mark.slow
def test_esptool_refuses_another_chip_before_erasing(impatient, home):
    chip, image = Bootloader(), home / "s3.bin"
    factory = bytes(chip.flash)
    image.write_bytes(image_for(chip_id=9, offset=0))
    with Cable(bootloader=chip) as cable:
        arguments = ("--board", "trmnl", "--yes", "--no-backup", "--image", str(image))
        output = flash("--port", cable.port, *arguments, code=1)
    assert "chip is ESP32, but trmnl has an esp32s3" in output
    assert chip.flash == factory


@pytest.mark.slow
def test_a_failed_backup_erases_nothing_and_leaves_no_file(impatient, home, monkeypatch):
    monkeypatch.setenv("ESPTOOL_CONNECT_ATTEMPTS", "1")
    monkeypatch.setattr("sidelight.setup.flashing.rom.BOOT_BUTTON_SECONDS", 0)
    (home / "image.bin").write_bytes(image_for())
    with Cable() as cable:
        arguments = ("--board", "cyd", "--yes", "--image", str(home / "image.bin"))
        output = flash("--port", cable.port, *arguments, code=1)
    assert "BOOT button" in output
    assert "Nothing was erased" in output
    assert list((state_dir() / "backups").iterdir()) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<html>", "not an ESP32 firmware image"),
        (b"", "not an ESP32 firmware image"),
        (image_for(chip_id=9, offset=0), "is for esp32s3, not esp32"),
        (image_for()[:4096], "no partition table"),
        (image_for(version="1.27.0"), "is MicroPython 1.27; Sidelight needs 1.28"),
    ],
    ids=range(5),
)
def test_a_wrong_image_is_refused_before_the_port_is_opened(home, content, message):
    (home / "image.bin").write_bytes(content)
    with Cable() as cable:
        arguments = ("--board", "cyd", "--image", str(home / "image.bin"))
        assert message in flash("--port", cable.port, *arguments, code=1)
    assert cable.sent == b""


def test_the_download_is_the_last_patch_of_the_tested_series_for_that_variant():
    wanted = "ESP32_GENERIC_S3-SPIRAM_OCT-20261001-v1.29.1.bin"
    others = [
        "ESP32_GENERIC_S3-20261002-v1.29.2.bin",
        "ESP32_GENERIC_S3-SPIRAM_OCT-20261201-v1.30.0.bin",
        "ESP32_GENERIC_S3-SPIRAM_OCT-20261002-v1.29.2-preview.8.gf668077be2.bin",
        "ESP32_GENERIC_S3-SPIRAM_OCT-20261002-v1.29.2.app-bin",
        "ESP32_GENERIC_S3-SPIRAM_OCT-20260824-v1.29.0.bin",
        "ESP32_GENERIC_S3-SPIRAM_OCT-20260406-v1.28.0.bin",
    ]
    image, board = image_for(chip_id=9, offset=0), find_board("waveshare-2")
    pages = site_with(dict.fromkeys(others, b"") | {wanted: image}, "ESP32_GENERIC_S3")
    with download_site(pages) as site:
        path = download_image(board, site)
        assert (path.name, path.read_bytes()) == (wanted, image)
        del pages[f"/resources/firmware/{wanted}"]
        assert download_image(board, site) == path


@pytest.mark.parametrize(
    ("images", "message"),
    [
        ({"ESP32_GENERIC-20260406-v1.28.0.bin": image_for()}, "lists no release"),
        ({RELEASE: (image_for(), 2_000_000)}, "cut short"),
        ({RELEASE: b"<html>Sign in to the hotel's WiFi"}, "not an ESP32 firmware image"),
    ],
    ids=range(3),
)
def test_a_bad_download_is_named_and_not_kept(home, images, message):
    with download_site(site_with(images)) as site, pytest.raises(UserError, match=message):
        download_image(find_board("cyd"), site)
    assert not list(home.rglob("*.bin"))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({}, None),
        ({"version": (1, 30, 0), "build": "ESP32_GENERIC-OTA"}, None),
        ({"version": (1, 28, 0)}, None),
        ({"version": (1, 27, 0)}, "MicroPython 1.27.0; Sidelight needs 1.28"),
        ({"version": (1, 12, 0), "machine": ""}, "MicroPython 1.12.0"),
        ({"version": (2, 0, 0), "bytecode": 7}, "cannot load"),
        ({"name": "circuitpython", "platform": "Espressif"}, "runs circuitpython"),
        ({"build": "ESP32_GENERIC-SPIRAM"}, "wrong build: led.pins is pin 16"),
    ],
)
def test_which_micropythons_will_do(changes, reason):
    machine = "Generic ESP32 module with ESP32"
    found = Interpreter("micropython", "esp32", (1, 29, 0), 6, machine, "ESP32_GENERIC")
    said = shortcoming(found._replace(**changes), find_board("cyd"))
    assert reason in said if reason else said is None
