"""An error of our own costs one line or one session, for every client."""

import json
import sys

import pytest

from sidelight.fleet.reducer import Fleet
from sidelight.settings.store import update_settings
from sidelight.sources import tail
from sidelight.sources.base import Diagnostics
from sidelight.sources.claude.source import ClaudeSource
from sidelight.sources.clients import CLIENTS
from sidelight.sources.codex.source import CodexSource
from sidelight.sources.lines import LONGEST_LINE
from sidelight.sources.opencode.rows import Rows
from sidelight.sources.opencode.source import OpenCodeSource
from sidelight.sources.places import project_of
from tests.support import opencode_database
from tests.support.claude_session import Story
from tests.support.codex_thread import Thread
from tests.support.histories import sidelight, usage
from tests.support.replay import Player


def write_claude(directory):
    for id in ("a", "b", "c"):
        Story(directory, id=id).finish()
    return ClaudeSource([directory]), tail.Tail


def write_codex(directory):
    play = Player(CodexSource([directory]), directory)
    for _ in range(3):
        Thread(play, live=False).prompt()
    return CodexSource([directory]), tail.Tail


def write_opencode(directory):
    database = opencode_database.Database(opencode_database.player(directory))
    for id in ("a", "b", "c"):
        info = {"id": id, "directory": "/", "title": id, "time": {"created": 1, "updated": 1}}
        database.store({"type": "session.created", "properties": {"info": info}})
    database.connection.close()
    return OpenCodeSource([directory]), Rows


@pytest.mark.parametrize("write", [write_claude, write_codex, write_opencode])
def test_tripping_over_one_session_leaves_the_others(write, tmp_path, monkeypatch):
    source, reader = write(tmp_path)
    read, trips = reader.read, [MemoryError()]

    def trip_once(*arguments):
        if trips:
            raise trips.pop()
        yield from read(*arguments)

    monkeypatch.setattr(reader, "read", trip_once)
    fleet = Fleet(lambda *_: None)
    for events in source.scan(1_800_000_100, 0):
        for event in events:
            fleet.apply(event)
    assert sum(each.spend is not None for each in fleet.sessions.values()) == 2
    assert source.diagnostics.faults == 1


def test_tripping_over_one_line_leaves_the_others(tmp_path):
    (tmp_path / "lines").write_bytes(b"1\n0\n2\n")
    counts = Diagnostics()
    lines = tail.Tail(tmp_path / "lines", lambda line: [2 // int(line)], counts)
    assert (list(lines.read()), counts.faults) == ([[2, 1]], 1)


def test_a_huge_git_link_leaves_the_project_its_folders_name(tmp_path):
    (tmp_path / "shop").mkdir()
    with (tmp_path / "shop" / ".git").open("wb") as file:
        file.write(b"gitdir: /other/.git/worktrees/shop")
        file.truncate(LONGEST_LINE + 1)
    assert project_of(str(tmp_path / "shop")) == "shop"


def test_a_change_in_the_middle_of_a_scan_does_not_pass_part_of_a_total_for_all(tmp_path):
    story, source = Story(tmp_path), ClaudeSource([tmp_path])
    lines = b"".join(story.reply_line("x" * 100_000) for _ in range(9))
    path = story.play.write(story.transcript, lines)
    play = Player(source, tmp_path)
    scan = source.scan(1_800_000_100, 0)
    while not play.fleet.sessions:
        for event in next(scan):
            play.fleet.apply(event)
    assert play.session.spend is None
    play.changed(path)
    assert play.session.spend.tokens.output == 90


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_directory_that_cannot_be_found_hides_no_other(home):
    (home / "loop").symlink_to(home / "loop")
    Story(home / "work").finish()
    dirs = ["~no-such-user/.claude", "~/loop", "~/work"]
    update_settings({("clients", client, "dirs"): dirs for client in CLIENTS})
    assert len(json.loads(sidelight("status", "--all", "--json").stdout)["sessions"]) == 1
    assert usage()["totals"]["output"] == 10


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_year_of_rollouts_moved_behind_a_link_is_still_read(tmp_path):
    thread = Thread(Player(None, tmp_path), live=False)
    thread.prompt()
    (year,) = (tmp_path / "sessions").iterdir()
    year.symlink_to(year.rename(tmp_path / "elsewhere"))
    assert Player(CodexSource([tmp_path]), tmp_path).scan(1).session.id == thread.id
