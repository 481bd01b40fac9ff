"""Sessions that move, fork or are handed on, as Claude Code 2.1.220 and 2.1.358 write them."""

import json
import shutil

import pytest

from sidelight.sources.claude.source import ClaudeSource
from tests.support import claude_captures as captures
from tests.support.claude_session import Story
from tests.support.replay import Player


@pytest.fixture
def story(tmp_path):
    story = Story(tmp_path)
    story.user("Fix the cart")
    story.finish()
    return story


def output(session):
    return session.spend.tokens.output


@pytest.mark.parametrize("first", ["old", "new"])
def test_a_transcript_is_followed_to_another_project(story, first):
    old, new = story.transcript, story.transcript.parent.with_name("-home-dev-blog") / "s1.jsonl"
    new.parent.mkdir()
    story.transcript = old.rename(new)
    for path in (old, new) if first == "old" else (new, old):
        story.play.changed(path)
    story.append(b'{"type":"relocated","relocatedCwd":"/home/dev/blog"}\n')
    story.user("Now the blog")
    story.finish()
    session, diagnostics = story.session, story.play.source.diagnostics
    assert (session.project, len(session.turns), output(session)) == ("blog", 2, 20)
    assert diagnostics.unreadable_files == diagnostics.unknown_records == 0
    assert captures.player(story.play.dir).scan(story.play.now).session.cwd == "/home/dev/blog"


def test_a_session_copied_to_another_account_goes_on_there(tmp_path):
    work, own = tmp_path / "work", tmp_path / "own"
    play = Player(ClaudeSource([work, own]), tmp_path)
    before = Story(work, play)
    before.user("Fix the cart")
    before.finish()
    shutil.copytree(work, own)
    after = Story(own, play)
    after.user("Go on")
    after.finish()
    play.scan()
    assert (play.session.account, output(play.session)) == ("own", 20)


def test_accounts_that_link_to_one_history_keep_their_limits_apart(tmp_path):
    work, own = tmp_path / "work", tmp_path / "own"
    (own / "projects").mkdir(parents=True)
    work.mkdir()
    (work / "projects").symlink_to(own / "projects")
    play = Player(ClaudeSource([own, work]), tmp_path)
    for used, directory in ((10, work), (90, own)):
        story = Story(directory, play, id=f"s{used}")
        story.hook(None, rate_limits={"five_hour": {"used_percentage": used}})
        Story(own, play, id=story.id).finish()  # a watcher reports the real path
    play.scan()
    limits = {limit.account: limit.used_percent for limit in play.fleet.limits}
    assert limits == {"work": 10, "own": 90}
    assert {each.account: output(each) for each in play.sessions.values()} == {
        "work": 10,
        "own": 10,
    }


MARKS = {
    "a fork": {"requestSessionId": "s1"},
    "/branch": {"forkedFrom": {"sessionId": "s1"}},
    "an older interactive fork": {"session_id": "s1"},
    "an older resume": {"sessionId": "s1"},
    "an older headless fork": {},
}


@pytest.mark.parametrize("kind", MARKS)
def test_a_fork_that_is_read_first_leaves_its_parent_its_tokens(story, kind, tmp_path):
    story.play.now += 60
    fork = Story(tmp_path, story.play, id="s2")
    if not MARKS[kind]:
        fork.append(fork.encode("queue-operation", operation="enqueue", content="Try again"))
    for line in story.transcript.read_bytes().splitlines():
        copy = json.loads(line) | {"sessionId": "s2"} | MARKS[kind]
        fork.append(json.dumps(copy).encode() + b"\n")
    fork.user("Try again")
    own = json.loads(fork.reply_line("Done.", stop="end_turn", output=7))
    fork.append(json.dumps(own | {"session_id": "s1"}).encode() + b"\n")  # stale, after /branch
    sessions = captures.player(tmp_path).scan(story.play.now).sessions
    assert {id: output(each) for id, each in sessions.items()} == {"s1": 10, "s2": 7}
    assert [turn.prompt for turn in sessions["s2"].turns] == ["Try again"]
    assert sessions["s2"].forked_from == ("s1" if MARKS[kind] else None)


def test_clear_hands_on_only_the_agents_that_still_run(story):
    folder = story.transcript.with_suffix("") / "subagents"
    story.user("<command-name>/clear</command-name>")
    for agent, finished in (("a1", True), ("a2", False)):
        meta = {"description": "Search", "requestShape": "background", "finished": finished}
        story.play.append(folder / f"agent-{agent}.meta.json", json.dumps(meta).encode())
    assert {id: each.state for id, each in story.session.agents.items() if id} == {"a2": "working"}
    story.finish("a2")
    assert story.session.agents["a2"].state == "done"
