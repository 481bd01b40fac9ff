import errno
import json
import os
import time

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.api import published
from sidelight.errors import UserError
from sidelight.paths import state_dir
from sidelight.settings.store import load_settings, update_settings
from sidelight.setup import hooks
from sidelight.setup.hooks.edits import Edit
from tests.support.commands import posix_only, sidelight, stand_in

THEIR_HOOK = {"type": "command", "command": "curl -s --data-binary @- localhost:9"}
THEIRS = {
    "env": {"API_KEY": "hush", "NAME": "größe"},
    "hooks": {"Stop": [{"matcher": "", "hooks": [THEIR_HOOK]}]},
    "statusLine": {"type": "command", "command": "echo 'it'\"'\"'s'", "padding": 1},
    "novelty": [1, 2.5, None],
}
TEXT = json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n"


def install(*arguments, client="claude", **options):
    return sidelight("hooks", "install", "--yes", "--client", client, *arguments, **options)


def load(path):
    return json.loads(path.read_bytes())


def test_install_keeps_the_rest_and_backs_up(claude_settings):
    claude_settings.write_bytes(TEXT.encode())
    install()
    after = load(claude_settings)
    assert list(after) == list(THEIRS)
    assert (after["env"], after["novelty"]) == (THEIRS["env"], THEIRS["novelty"])
    theirs, ours = after["hooks"]["Stop"]
    assert theirs == THEIRS["hooks"]["Stop"][0]
    assert published.hook_file("claude").as_posix() in ours["hooks"][0]["command"]
    assert [path.read_bytes() for path in (state_dir() / "backups").iterdir()] == [TEXT.encode()]


@pytest.mark.parametrize("client", ["claude", "codex", "opencode"])
def test_twice_changes_nothing_and_uninstall_leaves_nothing(client):
    [path] = hooks.hook_files(client, load_settings())
    install(client=client)
    written = path.read_bytes(), path.stat().st_mtime_ns
    assert "up to date" in install(client=client).stdout
    assert (path.read_bytes(), path.stat().st_mtime_ns) == written
    assert sidelight("hooks", "print", "--client", client).stdout == path.read_text("utf-8")
    sidelight("hooks", "uninstall", "--yes")
    assert not path.exists()


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.rstrip(),
        TEXT.replace("\n", "\r\n"),
        json.dumps(THEIRS, indent="\t", ensure_ascii=False),
        '{\n    "cut": "\\ud83d"\n}\n',
        "{}\n",
    ],
    ids=["plain", "no final newline", "CRLF", "tabs", "half an emoji", "empty"],
)
def test_uninstall_restores_the_very_bytes(claude_settings, text):
    claude_settings.write_bytes(text.encode())
    install()
    sidelight("hooks", "uninstall", "--yes")
    assert claude_settings.read_bytes() == text.encode()


@pytest.mark.parametrize("content", [b"", b" \r\n", b"\xef\xbb\xbf{}", b'{"hooks": null}'])
def test_a_blank_file_is_like_none(claude_settings, content):
    claude_settings.write_bytes(content)
    install()
    assert load(claude_settings) == json.loads(
        sidelight("hooks", "print", "--client", "claude").stdout
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n"a": 1\n"b": 2}', "line 3"),
        (b"// mine\n{}", "not valid JSON"),
        (b'{"a": 1e999}', "not valid JSON"),
        (b'{"a": 1, "a": 2}', '"a" twice'),
        (b"[]", "not a JSON object"),
        (b'{"hooks": [1]}', '"hooks" is not an object'),
        (b'{"hooks": {"Stop": {}}}', '"hooks.Stop" is not a list'),
        ("{}".encode("utf-16"), "not UTF-8"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(b" " * 9_000_000, "over 8 MB", id="large"),
    ],
)
def test_a_broken_file_is_refused_before_anything_changes(home, claude_settings, content, cause):
    claude_settings.write_bytes(content)
    refusal = install("--client", "claude", client="codex", code=1).stderr
    assert cause in refusal
    assert str(claude_settings) in refusal
    assert claude_settings.read_bytes() == content
    assert not (home / ".codex").exists()


@pytest.mark.parametrize("reply", ["n\n", "\n", ""])
def test_the_change_is_summed_up_shown_on_request_and_needs_a_yes(claude_settings, reply):
    claude_settings.write_bytes(TEXT.encode())
    brief = sidelight("hooks", "install", "--client", "claude", input=reply, code=1).stdout
    assert f"change {claude_settings} (hooks and status line)" in brief
    assert len(brief.splitlines()) < 10
    shown = sidelight("hooks", "install", "--client", "claude", input=f"D\n{reply}", code=1).stdout
    assert '+    "PermissionRequest": [' in shown
    assert "hush" not in shown
    assert claude_settings.read_bytes() == TEXT.encode()
    sidelight("hooks", "install", "--client", "claude", input="y\n")
    assert "PermissionRequest" in load(claude_settings)["hooks"]


def test_a_change_made_while_we_ask_is_not_overwritten(claude_settings):
    claude_settings.write_text('{"model": "new"}')
    with pytest.raises(UserError, match="just changed"):
        Edit("claude", claude_settings, b"{}", "ours").apply()
    assert load(claude_settings) == {"model": "new"}


@pytest.mark.parametrize("writes_left", [0, 1, 2], ids=["ledger", "backup", "settings"])
def test_a_full_disk_loses_nothing(claude_settings, monkeypatch, writes_left):
    room = iter(range(writes_left))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    claude_settings.write_bytes(TEXT.encode())
    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space left" in install(code=1).stderr
    assert [path.read_bytes() for path in claude_settings.parent.iterdir()] == [TEXT.encode()]


@posix_only
def test_a_symlink_and_its_mode_are_kept(home, claude_settings):
    (home / "kept.json").write_text("{}")
    (home / "kept.json").chmod(0o640)
    claude_settings.symlink_to(home / "kept.json")
    install()
    assert claude_settings.is_symlink()
    assert "hooks" in load(home / "kept.json")
    assert claude_settings.stat().st_mode & 0o777 == 0o640


def test_a_file_made_read_only_is_respected(claude_settings):
    claude_settings.write_text("{}")
    claude_settings.chmod(0o444)
    assert "read-only" in install(code=1).stderr
    assert claude_settings.read_text() == "{}"


@posix_only
@pytest.mark.parametrize(
    ("version", "known"),
    [
        ("2.0.10", set()),
        ("2.0.77", {"PermissionRequest"}),
        ("2.1.220", {"PermissionRequest", "StopFailure"}),
        ("2.1.358", {"PermissionRequest", "StopFailure", "Interrupt"}),
        ("10.0.0", {"PermissionRequest", "StopFailure", "Interrupt"}),
        ("unheard of", {"PermissionRequest"}),
    ],
)
def test_only_events_that_the_client_knows_are_registered(
    claude_settings, programs, version, known
):
    stand_in(programs, "claude", "print('2.1.358 (Claude Code)')")
    install()
    stand_in(programs, "claude", f"print('{version} (Claude Code)')")
    install()
    events = set(load(claude_settings)["hooks"])
    assert events & {"PermissionRequest", "StopFailure", "Interrupt", "WorktreeCreate"} == known


@posix_only
def test_without_the_program_its_own_files_tell_the_version(claude_settings):
    transcript = claude_settings.parent / "projects" / "shop" / "a.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text(
        '{"version":"2.1.220","toolUseResult":{"version":"9.9.9"}}\n{"type":"mode"}\n{"cut'
    )
    install()
    assert {"StopFailure", "Interrupt"} & set(load(claude_settings)["hooks"]) == {"StopFailure"}


@posix_only
def test_an_older_session_that_still_runs_counts(claude_settings, programs):
    stand_in(programs, "claude", "print('2.1.358 (Claude Code)')")
    started = min(time.time(), psutil.Process().create_time() + 1) * 1000
    entry = {"pid": os.getpid(), "sessionId": "a", "startedAt": started, "version": "2.1.220"}
    (claude_settings.parent / "sessions").mkdir()
    (claude_settings.parent / "sessions" / "1.json").write_text(json.dumps(entry))
    install()
    assert "Interrupt" not in load(claude_settings)["hooks"]


def test_codex_hooks_keep_their_place_and_the_trust_step_is_told(home, monkeypatch):
    assert "Hooks need review" in install(client="codex").stdout
    path = home / ".codex" / "hooks.json"
    document = load(path)
    document["hooks"]["Stop"].append({"hooks": [THEIR_HOOK]})
    path.write_text(json.dumps(document))
    monkeypatch.setenv("SIDELIGHT_HOME", str(home / "moved"))
    install(client="codex")
    ours, theirs = load(path)["hooks"]["Stop"]
    assert "moved" in ours["hooks"][0]["command"]
    assert theirs == {"hooks": [THEIR_HOOK]}


def test_a_hook_added_to_our_group_stays(claude_settings):
    install()
    document = load(claude_settings)
    document["hooks"]["Stop"][0]["hooks"].append(THEIR_HOOK)
    claude_settings.write_text(json.dumps(document))
    sidelight("hooks", "uninstall", "--yes")
    assert load(claude_settings) == {"hooks": {"Stop": [{"hooks": [THEIR_HOOK]}]}}


def test_the_plugin_is_told_where_the_relay_publishes_and_spares_a_namesake(home):
    plugin = home / ".config" / "opencode" / "plugins" / "sidelight.js"
    install(client="opencode")
    assert json.dumps(published.hook_json("opencode").as_posix()) in plugin.read_text("utf-8")
    plugin.write_text("// mine")
    assert "did not write" in install(client="opencode", code=1).stderr
    sidelight("uninstall", "--yes")
    assert plugin.read_text() == "// mine"


@posix_only
def test_every_account_of_every_client_present_is_covered(home):
    assert hooks.missing_clients(load_settings()) == []
    for name in ("work", "own", ".codex"):
        (home / name).mkdir()
    update_settings({("clients", "claude", "dirs"): ["~/work"]})
    assert hooks.missing_clients(load_settings()) == ["claude", "codex"]
    sidelight("hooks", "install", "--yes")
    assert hooks.missing_clients(load_settings()) == []
    update_settings({("clients", "claude", "dirs"): ["~/work", "~/own"]})
    assert hooks.missing_clients(load_settings()) == ["claude"]
    sidelight("hooks", "install", "--yes")
    assert load(home / "work" / "settings.json") == load(home / "own" / "settings.json")
    assert not (home / ".config").exists()


def test_uninstall_finds_projects_and_goes_on_past_a_broken_file(
    home, claude_settings, monkeypatch
):
    (home / "shop").mkdir()
    monkeypatch.chdir(home / "shop")
    install("--project")
    local = home / "shop" / ".claude" / "settings.local.json"
    assert "hooks" in load(local)
    assert not claude_settings.exists()
    assert "claude" not in hooks.missing_clients(load_settings())
    monkeypatch.chdir(home)
    claude_settings.write_text("{")
    assert str(claude_settings) in sidelight("uninstall", "--yes", code=1).stderr
    assert not local.exists()


keys = st.sampled_from(["hooks", "Stop", "command", "type", "statusLine", "x"])
values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.just("command"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3),
)


@given(st.dictionaries(keys, values))
def test_any_json_is_refused_or_comes_back_with_the_same_meaning(document):
    def meaning(document):
        table = {event: groups for event, groups in (document.get("hooks") or {}).items() if groups}
        return {"statusLine": None, **document, "hooks": table}

    settings = load_settings()
    [path] = hooks.hook_files("claude", settings)
    try:
        once = hooks.with_hooks("claude", json.dumps(document), path, settings)
    except UserError:
        return
    assert hooks.with_hooks("claude", once, path, settings) == once
    assert meaning(json.loads(hooks.installer("claude").uninstalled(once))) == meaning(document)


def test_a_newer_ledger_is_refused_and_kept(claude_settings):
    install()
    ledger, newer = state_dir() / "hooks.json", '{"version": 2, "files": ["elsewhere"]}'
    ledger.write_text(newer)
    before = claude_settings.read_bytes()
    assert "newer Sidelight" in install(client="codex", code=1).stderr
    assert "newer Sidelight" in sidelight("uninstall", "--yes", code=1).stderr
    assert (ledger.read_text(), claude_settings.read_bytes()) == (newer, before)


def test_a_script_is_told_which_flag_answers(claude_settings):
    assert "pass --yes" in sidelight("hooks", "install", code=1).stderr
    assert not claude_settings.exists()
