"""sidelight sim, as a user runs it."""

import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner
from PIL import Image

from sidelight.api.client import find_relay
from sidelight.cli import main
from sidelight.paths import settings_dir
from tests.support.simulated import running_relay

SIM = [sys.executable, "-m", "sidelight", "sim"]


def sim(*arguments, **options):
    command = [*SIM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=150, **options)


@pytest.mark.slow
def test_a_screenshot_of_any_size_rotation_and_theme(tmp_path):
    path = tmp_path / "new folder" / "Shot.PNG"
    done = sim(
        "--size=200X136", "--rotation=90", "--theme=Light", "--scene=one", "--screenshot", path
    )
    assert (done.returncode, done.stderr) == (0, "")
    with Image.open(path) as picture:
        assert picture.size == (136, 200)
        assert min(picture.getpixel((0, 0))) > 200
        assert picture.convert("L").getextrema()[0] < 80


@pytest.mark.slow
def test_with_no_relay_it_runs_its_own_and_leaves_none_behind(tmp_path):
    done = sim("--screenshot", tmp_path / "own.png")
    assert (done.returncode, done.stderr) == (0, "")
    with Image.open(tmp_path / "own.png") as picture:
        assert picture.size == (320, 240)
    assert find_relay() is None


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no polite signal for a child")
def test_it_joins_the_running_relay_and_stops_when_asked():
    with (
        running_relay() as relay,
        subprocess.Popen([*SIM, "--headless"], stdout=subprocess.PIPE, text=True) as running,
    ):
        try:
            assert "is running on" in running.stdout.readline()
            [display] = relay.get("/v1/health")["displays"]
            assert (display["board"], display["simulated"]) == ("cyd", True)
            refused = sim("--headless", "--simulator-answers")
            assert "sidelight run --simulator-answers" in refused.stderr
        finally:
            running.send_signal(signal.SIGTERM)
        assert running.wait(60) == 0


@pytest.mark.slow
@pytest.mark.parametrize("heap", [16, 60])
def test_a_firmware_exception_fails_a_headless_run(micropython, tmp_path, heap):
    shot = tmp_path / "shot.png"
    done = sim("--scene=one", "--micropython", micropython, "--heap", heap, "--screenshot", shot)
    assert done.returncode == 1
    assert "memory" in done.stderr.lower()
    assert not shot.exists()


@pytest.mark.slow
def test_a_chips_complaint_fails_a_headless_run():
    settings_dir().mkdir(parents=True)
    (settings_dir() / "boards.toml").write_text('[boards.mine]\nlike = "trmnl"\ndisplay.mhz = 80\n')
    done = sim("--board=mine", "--scene=one", "--headless")
    assert done.returncode == 1
    assert "MHz" in done.stderr


@pytest.mark.slow
def test_a_timeout_fails_a_headless_run():
    done = sim("--board=trmnl", "--scene=one", "--headless", "--timeout=1")
    assert done.returncode == 1
    assert "had not settled" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--board", "cydd"], "Did you mean cyd"),
        (["--size", "big"], "like 320x240"),
        (["--size", "5000x5000"], "from 64 to 1024"),
        (["--size", "240x200", "--round"], "as wide as it is high"),
        (["--size", "240x240", "--board", "cyd"], "not both"),
        (["--kind", "epaper"], "need --size"),
        (["--scene", "nowhere"], "design"),
        (["--screen", "nowhere"], "deck"),
        (["--demo", "--scene", "one"], "--demo goes with neither"),
        (["--heap", "100"], "needs --micropython"),
        (["--micropython", "no-such-program"], "There is no program"),
        (["--micropython", sys.executable], "is not the unix port"),
        (["--screenshot", "shot.jpg"], "must end in .png"),
    ],
)
def test_a_mistake_is_named(arguments, words):
    result = CliRunner().invoke(main, ["sim", "--headless", *arguments])
    assert result.exit_code in (1, 2)
    assert words in result.output
