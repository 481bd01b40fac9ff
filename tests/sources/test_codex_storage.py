"""Rollouts under other names and in other forms, and finding changes with no watcher."""

import json
import os
import sys
import time

import pytest

from sidelight.fleet.events import Prompted
from sidelight.sources.codex import archive, history
from sidelight.sources.codex.source import CodexSource
from sidelight.sources.history import OUTPUT
from tests.support.codex_thread import START, Thread, uuid7
from tests.support.replay import Player

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


@pytest.fixture
def play(home):
    return Player(CodexSource([home / ".codex"]), home / ".codex")


def finish(thread, prompt, output):
    thread.prompt(prompt)
    thread.spend(1, output)
    thread.event("task_complete")


def rewind(thread, **head):
    thread.name = thread.name.with_name(f"rollout-2023-{thread.id}_{uuid7(thread.play.now)}.jsonl")
    thread.path = thread.play.dir / thread.name
    thread.line("session_meta", id=thread.id, history_base={"thread_id": thread.id}, **head)


def compress(thread, keep=None):
    packed = thread.play.write(f"{thread.name}.zst", zstd.compress(thread.path.read_bytes())[:keep])
    thread.path.unlink()
    return packed


def recorded_output(play):
    return sum(row[OUTPUT] for f in history.files(play.dir) for row in history.read(f, None).rows)


@pytest.mark.parametrize("live", [True, False])
def test_a_rewound_fork_stays_one_session_with_all_it_spent(play, live):
    thread = Thread(play, live=live, forked_from_id="gone")
    for number in range(3):
        finish(thread, f"Try {number}", 10)
        rewind(thread, forked_from_id="gone")
    thread.prompt("Last")
    session = play.scan().session
    assert (session.state, session.transcript) == ("working", str(thread.path))
    assert (len(session.turns), session.spend.tokens.output, recorded_output(play)) == (4, 30, 30)


def test_a_rewind_is_not_the_end_that_its_hook_says(play):
    thread = Thread(play)
    finish(thread, "Try", 10)
    rewind(thread)
    thread.hook("SessionEnd")
    assert thread.session.state == "done"


def test_a_compressed_rollout_reads_the_same_and_can_be_resumed(play):
    thread = Thread(play, live=False)
    for _ in range(3):
        finish(thread, "Go " * 40_000, 10)
    plain = thread.path.read_bytes()
    packed = compress(thread)
    assert (play.scan().session.spend.tokens.output, recorded_output(play)) == (30, 30)
    [recording] = archive.recordings(play.dir)
    assert sum(isinstance(event, Prompted) for event in archive.events(recording)) == 3
    play.write(thread.name, plain)
    packed.unlink()
    finish(thread, "Resumed", 5)
    play.wait(1)
    assert (len(thread.session.turns), thread.session.spend.tokens.output) == (4, 35)


def test_a_compressed_rollout_that_is_cut_short_is_not_taken_for_empty(play):
    thread = Thread(play, live=False)
    finish(thread, "Go", 10)
    packed = compress(thread, keep=30)
    assert play.scan().session.state == "unknown"
    with pytest.raises(OSError, match="damaged"):
        history.read(str(packed), None)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("sessions/2023/rollout-a.jsonl.xz", b"?", "cannot read"),
        ("config.toml", b'experimental_thread_store = {type = "in_memory"}', "only hooks"),
    ],
)
def test_what_cannot_be_read_is_said_until_it_has_gone(play, name, data, words):
    path = play.write(name, data)
    [warning] = play.scan(START).fleet.warnings
    assert words in warning
    path.unlink()
    assert play.scan().fleet.warnings == []


def test_polling_alone_finds_every_change_while_file_times_are_frozen(play):
    def state_after_a_poll():
        for path in play.dir.rglob("*.jsonl"):
            os.utime(path, (START, START))
        play.wait(1)
        return thread.session.state

    thread = Thread(play)
    thread.hook("SessionStart")
    finish(thread, "Go", 1)
    thread.live = False
    play.wait(2 * 3600)
    thread.prompt("Resumed")
    assert state_after_a_poll() == "working"
    child = thread.spawn(live=False)
    thread.event("task_complete")
    assert state_after_a_poll() == "working"
    child.event("task_complete")
    assert state_after_a_poll() == "done"
    rewind(thread)
    thread.prompt("Again")
    assert state_after_a_poll() == "working"


def test_polling_alone_finds_a_new_session_of_today(play):
    thread = Thread(play, live=False)
    today = play.dir / "sessions" / time.strftime("%Y/%m/%d", time.localtime(play.now + 1))
    today.mkdir(parents=True, exist_ok=True)
    thread.path.rename(today / thread.path.name)
    play.wait(1)
    assert play.session.id == thread.id


def test_a_hook_cannot_have_a_file_outside_codexs_folders_read(play):
    thread = Thread(play, home="..", live=False)
    finish(thread, "Go", 10)
    path = play.dir / "sessions" / ".." / thread.name
    (play.dir / "sessions").mkdir(parents=True, exist_ok=True)
    body = {"session_id": thread.id, "hook_event_name": "Stop", "transcript_path": str(path)}
    play.hook(json.dumps(body).encode())
    assert play.session.spend is None
