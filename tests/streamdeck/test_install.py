"""Installing, packing and removing the plugin."""

import io
import json
import subprocess
import sys
import uuid
import zipfile

import pytest

from sidelight.control.enrolment import enrol, enrolled_devices
from sidelight.frontends.streamdeck.protocol import KIND, MODELS
from sidelight.setup import streamdeck
from sidelight.setup.doctor.streamdeck import check_stream_deck
from sidelight.setup.streamdeck.package import DIAL, KEY, page_folder, plugin_files
from tests.support.commands import sidelight


@pytest.fixture(autouse=True)
def roaming(home, monkeypatch):
    monkeypatch.setenv("APPDATA", str(home / "AppData/Roaming"))


@pytest.fixture
def folder():
    _, folder = streamdeck.places()[-1]
    folder.parents[1].mkdir(parents=True)
    return folder


@pytest.mark.parametrize(
    ("platform", "app", "plugins"),
    [
        ("darwin", "Library/Application Support/com.elgato.StreamDeck", "Plugins"),
        ("win32", "AppData/Roaming/Elgato/StreamDeck", "Plugins"),
        ("linux", ".config/opendeck", "plugins"),
        ("linux", ".var/app/me.amankhanna.opendeck/config/opendeck", "plugins"),
    ],
)
def test_it_goes_where_each_app_looks_and_leaves_other_plugins(
    home, monkeypatch, platform, app, plugins
):
    other = home / app / plugins / "com.example.other.sdPlugin"
    other.mkdir(parents=True)
    monkeypatch.setattr(streamdeck, "sys", type("sys", (), {"platform": platform}))
    for _ in range(2):
        assert "Restart" in sidelight("streamdeck", "install").output
    assert (other.parent / streamdeck.FOLDER / "manifest.json").is_file()
    assert "Removed" in sidelight("streamdeck", "uninstall").output
    assert list(other.parent.iterdir()) == [other]
    assert "not installed" in sidelight("streamdeck", "uninstall").output


def test_what_cannot_work_is_said(home):
    assert "nor OpenDeck was found" in sidelight("streamdeck", "install", code=1).output
    assert "No relay is running" in sidelight("streamdeck", "enrol", code=1).output
    assert "Cannot use" in sidelight("streamdeck", "pack", str(home / "no/file"), code=1).output
    assert not list(home.rglob("*.sdPlugin"))


def test_removing_sidelight_removes_the_plugin_and_forgets_only_decks(folder):
    sidelight("streamdeck", "install")
    enrol(KIND, "deck", "Deck", "secret")
    enrol("browser", "phone", "Phone", "secret")
    sidelight("uninstall", "--yes")
    assert not folder.exists() and [it.id for it in enrolled_devices()] == ["phone"]


def test_doctor_follows_it_from_folder_to_keys(folder):
    def said(health):
        return [(it.status, it.summary) for it in check_stream_deck(health)]

    assert said({}) == []
    sidelight("streamdeck", "install")
    assert said({"version": "1"}) == [("warn", "Its plugin has not connected")]
    decks = [{"model": "XL", "keys": 32, "can_answer": False}]
    assert said({KIND: {"plugins": 1, "decks": decks}}) == [
        ("ok", "XL: 32 keys in view; only watches")
    ]
    (folder / "plugin.js").write_text("// older")
    assert said(None)[0] == ("warn", "Its plugin is from another Sidelight")


def test_each_layout_fills_its_deck():
    files = plugin_files()
    profiles = json.loads(files["manifest.json"])["Profiles"]
    assert {it["DeviceType"] for it in profiles} == {0, 1, 2, 7, 9}
    for profile in profiles:
        model = MODELS[profile["DeviceType"]]
        archive = zipfile.ZipFile(io.BytesIO(files[f"{profile['Name']}.streamDeckProfile"]))
        root = archive.namelist()[0].partition("/")[0]
        shown = uuid.UUID(json.loads(archive.read(f"{root}/manifest.json"))["Pages"]["Current"])
        page = json.loads(archive.read(f"{root}/Profiles/{page_folder(shown)}/manifest.json"))
        placed = [it["UUID"] for part in page["Controllers"] for it in part["Actions"].values()]
        assert placed == [KEY] * model.columns * model.rows + [DIAL] * model.dials
        assert f"{model.columns - 1},{model.rows - 1}" in page["Controllers"][0]["Actions"]


def test_a_page_s_folder_is_named_as_the_app_names_it():
    """The pair is from a profile in Elgato's sample plugins."""
    page = uuid.UUID("57bff300-b8ee-42cd-b258-e663feef6010")
    assert page_folder(page) == "AVWW605OTP1CRCIOSPHWTRR020Z"


@pytest.mark.slow
@pytest.mark.needs("node", "streamdeck")
@pytest.mark.skipif(sys.platform == "win32", reason="npm's commands need a shell there")
def test_elgato_s_validator_accepts_the_packed_file(home):
    def validate():
        command = ["streamdeck", "validate", home / streamdeck.FOLDER, "--no-update-check"]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)

    sidelight("streamdeck", "pack", str(packed := home / "sidelight.streamDeckPlugin"))
    with zipfile.ZipFile(packed) as archive:
        archive.extractall(home)
    result = validate()
    assert result.returncode == 0 and "warning" not in result.stdout, result.stdout
    (home / streamdeck.FOLDER / "strip.json").unlink()
    assert validate().returncode == 1
