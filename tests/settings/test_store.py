import errno
import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.errors import UserError
from sidelight.settings.schema import Settings
from sidelight.settings.store import load_settings, settings_path, update_settings
from sidelight.sources.clients import CLIENTS
from tests.support.commands import posix_only

CLEAN = (
    '# mine\nprivacy = true  # open office\n\n[displays.desk]\n# by the window\ntheme = "light"\n'
)


def save(content):
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_bytes(content if isinstance(content, bytes) else content.encode())


def test_no_file_and_a_new_file_both_mean_the_defaults():
    assert load_settings() == Settings()
    assert not settings_path().parent.exists()
    update_settings({})
    assert "version = 1" in settings_path().read_text()
    assert load_settings() == Settings()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_change_keeps_comments_and_line_ends(newline):
    save(CLEAN.replace("\n", newline))
    update_settings({("privacy",): False, ("displays", "desk", "rotation"): 90})
    wanted = CLEAN.replace("true", "false") + "rotation = 90\n"
    assert settings_path().read_bytes() == wanted.replace("\n", newline).encode()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("light", "Light"),
        CLEAN.rstrip(),
        'privacy = true\ndisplays.desk.theme = "light"\n',
        'privacy = true\ndisplays = {desk = {theme = "light"}}\n',
        'privacy = true\n[displays.desk]\ntheme = "light"\n[notices]\n[displays]\n',
    ],
)
def test_every_way_of_writing_it_can_be_read_and_changed(text):
    save(text)
    update_settings(
        {("displays", "desk", "id"): "a", ("displays", "b", "id"): "b", ("approvals",): True}
    )
    settings = load_settings()
    assert (settings.privacy, settings.approvals) == (True, True)
    assert {name: (each.id, each.theme) for name, each in settings.displays.items()} == {
        "desk": ("a", "light"),
        "b": ("b", None),
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "[displays.desk]\nbrightness = 0",
            "displays.desk.brightness must be a whole number from 1 to 100, not 0",
        ),
        (
            '[displays."my desk"]\nrotation = 45',
            'displays."my desk".rotation must be 0, 90, 180 or 270',
        ),
        ('privacy = "true"', 'privacy must be true or false, not "true"'),
        ("Privcy = true", "no setting Privcy. Did you mean privacy?"),
        ("[notices]\nprivacy = true", "no setting notices.privacy"),
        ("displays = 3", "displays must be a table"),
        ("[prices.x]\ninput = 1", "prices.x.output is missing"),
        ("[prices.x]\ninput = nan\noutput = 1", "prices.x.input must be a number"),
        ("[clients.cursor]", "must be claude, codex or opencode"),
        ('[notices]\nquiet_hours = "10pm-7am"', 'must be like "22:00-07:30"'),
        ("\nprivacy = tr", "line 2"),
        ("version = 2\nnovelty = 1", "from a newer Sidelight"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"\0" * 100, "not valid TOML"),
        pytest.param("a = " + "[\n" * 5000 + "]\n" * 5000, "nested too deeply", id="deep"),
        pytest.param("a." * 100_000 + "a = 1", "Line 1 is over the limit", id="dotted"),
        pytest.param("version = 0x" + "f" * 9000, "Line 1 is over the limit", id="huge number"),
        ('[remotes."a/b"]', "letters, digits"),
        pytest.param("#" * 2_000_000, "over 1 MB", id="large"),
    ],
)
def test_a_bad_file_is_explained_and_never_overwritten(content, message):
    save(content)
    before = settings_path().read_bytes()
    for attempt in (load_settings, lambda: update_settings({("approvals",): True})):
        with pytest.raises(UserError, match=re.escape(message)):
            attempt()
    assert settings_path().read_bytes() == before


def test_one_bad_change_stops_them_all():
    save(CLEAN)
    with pytest.raises(UserError, match="theme"):
        update_settings({("privacy",): False, ("displays", "desk", "theme"): "pink"})
    assert settings_path().read_text() == CLEAN


def test_a_full_disk_loses_nothing(monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    save(CLEAN)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        update_settings({("privacy",): False})
    assert settings_path().read_text() == CLEAN
    assert not list(settings_path().parent.glob(".*"))


@posix_only
def test_a_symlink_into_dotfiles_survives(home):
    (home / "kept.toml").write_text(CLEAN)
    settings_path().parent.mkdir()
    settings_path().symlink_to(home / "kept.toml")
    update_settings({("privacy",): False})
    assert settings_path().is_symlink()
    assert "privacy = false" in (home / "kept.toml").read_text()


@pytest.mark.slow
def test_writers_at_once_lose_no_change():
    script = (
        "import sys; from sidelight.settings.store import update_settings\n"
        "for n in range(15): update_settings({('displays', f'{sys.argv[1]}{n}', 'id'): 'x'})"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(load_settings().displays) == 45


def test_reading_imports_nothing_that_only_writing_needs():
    script = (
        "import sys; from sidelight.settings.store import load_settings; load_settings()\n"
        "print(*{'tomlkit', 'filelock', 'asyncio'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""


names = st.sampled_from(["a", "b c", 'q"\\', "gpt-5.5", "机"])
texts = st.text(st.characters(exclude_categories=["Cs"]), max_size=6)


@given(
    st.lists(
        st.tuples(st.sampled_from(["displays", "remotes"]), names, st.none() | texts), max_size=8
    )
)
def test_any_run_of_changes_reads_back(changes):
    settings_path().unlink(missing_ok=True)
    wanted = {"displays": {}, "remotes": {}}
    for table, name, value in changes:
        if table == "remotes" and not re.fullmatch(r"\w[\w.-]*", name):
            continue
        if value is None:
            update_settings({(table, name): None})
            wanted[table].pop(name, None)
        else:
            update_settings({(table, name, "port" if table == "displays" else "wsl"): value})
            wanted[table][name] = value
    settings = load_settings()
    assert {name: each.port for name, each in settings.displays.items()} == wanted["displays"]
    assert {name: each.wsl for name, each in settings.remotes.items()} == wanted["remotes"]


def test_every_client_can_have_settings():
    update_settings({("clients", name, "dirs"): ["~/work"] for name in CLIENTS})
    assert list(load_settings().clients) == list(CLIENTS)
