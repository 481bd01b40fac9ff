"""Ways in which an OpenCode session could be shown wrongly, or its database harmed."""

import json
import os
import sqlite3
import time
from contextlib import closing

import psutil
import pytest

from sidelight.acts import Answer, Extras
from sidelight.sources.base import BadHook
from sidelight.sources.opencode.answers import waiting
from sidelight.sources.opencode.source import OpenCodeSource
from tests.support.codex_opencode_ledger import calls
from tests.support.named_process import linux_only, running_as
from tests.support.opencode_database import Database, copy_database, player
from tests.support.replay import Player


class OpenCode:
    """Does things as the client does: writes its database, posts its events, or both."""

    def __init__(self, directory, files=True, hooks=True):
        self.play = player(directory)
        self.play.now = time.time()
        self.database = Database(self.play) if files else None
        self.hooks, self.pid = hooks, None
        self.session = self.create("ses_main")

    @property
    def seen(self):
        return self.play.sessions["ses_main"]

    def tick(self):
        self.play.now += 0.1
        return int(self.play.now * 1000)

    def emit(self, kind, **properties):
        self.tick()
        event = {"type": kind, "properties": properties, "directory": "/blog", "pid": self.pid}
        if self.database:
            self.database.store(event)
            self.play.wait(0)
            self.database.announce()
        if self.hooks:
            self.play.hook(event)

    def create(self, id, **more):
        times = dict.fromkeys(("created", "updated"), self.tick())
        info = {"id": id, "directory": "/blog", "title": "Title", "time": times, **more}
        self.emit("session.created", info=info)
        return info

    def message(self, role, session="ses_main"):
        now = self.tick()
        info = {"id": f"msg_{now}", "sessionID": session, "role": role, "time": {"created": now}}
        self.emit("message.updated", info=info)
        return info

    def part(self, message, id=None, **data):
        ids = {"sessionID": message["sessionID"], "messageID": message["id"]}
        self.emit("message.part.updated", part={"id": id or f"prt_{self.tick()}", **ids, **data})

    def prompt(self, session="ses_main"):
        self.part(self.message("user", session), type="text", text="Go")
        return self.message("assistant", session)

    def tool(self, message, status="completed", tool="bash", **state):
        state = {
            "status": status,
            "input": {"command": "ls"},
            "time": {"start": self.tick()},
        } | state
        self.part(
            message, f"prt_{message['id']}", type="tool", tool=tool, callID="call_0", state=state
        )

    def complete(self, message, finish="stop", output=10, **more):
        times = message["time"] | {"completed": self.tick()}
        tokens = {"input": 100, "output": output, "reasoning": 1, "cache": {"read": 5, "write": 2}}
        news = {"time": times, "finish": finish, "tokens": tokens, **more}
        self.emit("message.updated", info=message | news)


@pytest.fixture
def start(home):
    made = []

    def start(**ways):
        made.append(OpenCode(home / "opencode", **ways))
        return made[-1]

    yield start
    for each in made:
        if each.database:
            each.database.connection.close()


@pytest.fixture(params=["files", "hooks", "files and hooks"])
def client(request, start):
    return start(files="files" in request.param, hooks="hooks" in request.param)


def test_a_message_that_is_updated_counts_once_with_its_last_figures(client):
    message = client.prompt()
    for output in (9, 9, 159):
        client.complete(message, output=output)
    tokens = client.seen.main.spend.tokens
    assert (tokens.input, tokens.output, tokens.cache_read, tokens.cache_write) == (100, 160, 5, 2)
    assert (client.seen.main.context_tokens, client.seen.main.context_window) == (267, None)


def test_child_sessions_make_no_row_and_no_ending(client):
    client.prompt()
    client.create("ses_child", parentID="ses_main")
    client.create("ses_grandchild", parentID="ses_child")
    client.complete(client.prompt("ses_grandchild"))
    client.emit("session.status", sessionID="ses_grandchild", status={"type": "idle"})
    client.play.wait(120)
    assert client.play.states == {"ses_main": ["idle", "working"]}
    assert client.seen.agents["ses_grandchild"].parent_id == "ses_child"


def test_events_wait_until_it_is_known_whose_they_are(start):
    client = start(files=False)
    client.prompt("ses_child")
    assert client.play.states == {"ses_main": ["idle"]}
    client.create("ses_child", parentID="ses_main", time={"created": 1e12})
    assert client.seen.agents["ses_child"].state == "working"


def test_a_running_subagent_outlasts_its_parents_turn(client):
    message = client.prompt()
    client.create("ses_child", parentID="ses_main")
    childs = client.prompt("ses_child")
    client.complete(message)
    assert client.seen.state == "working"
    client.complete(childs)
    assert client.play.states == {"ses_main": ["idle", "working", "done"]}


def test_a_turn_goes_on_through_stop_with_calls_a_queued_prompt_and_compaction(client):
    message = client.prompt()
    for _ in range(3):  # this provider says "stop" after calls, and gives each the same id
        client.tool(message, output="The user rejected permission", metadata={"exit": 0})
        client.complete(message)
        message = client.message("assistant")
    client.part(client.message("user"), type="text", text="And then")
    client.complete(message)
    client.part(client.message("user"), type="compaction", auto=True)
    client.complete(client.message("assistant"), summary=True)
    assert client.play.states == {"ses_main": ["idle", "working"]}
    assert [call.outcome for call in calls(client.seen.main)] == ["ok"] * 3
    assert (client.seen.compactions, client.seen.compacting) == (1, False)


@pytest.mark.parametrize(
    ("ending", "state", "kind"),
    [
        ({"finish": "content-filter"}, "refused", "refusal"),
        (
            {"error": {"name": "APIError", "data": {"message": "Usage limit hit"}}},
            "failed",
            "limit",
        ),
        ({"error": {"name": "MessageOutputLengthError"}}, "failed", "error"),
    ],
)
def test_errors_and_refusals_are_told_apart(client, ending, state, kind):
    client.complete(client.prompt(), **ending)
    client.emit("session.status", sessionID="ses_main", status={"type": "idle"})
    assert (client.seen.state, client.seen.problem.kind) == (state, kind)


def test_a_request_shows_all_that_an_allow_would_let_happen(start):
    client = start()
    message = client.prompt()
    client.tool(message, "running", input={"command": "rm -r /etc/x", "workdir": "/srv"})
    client.emit(
        "permission.asked",
        id="per_1",
        sessionID="ses_main",
        permission="external_directory",
        patterns=["/etc/*"],
        tool={"messageID": message["id"], "callID": "call_0"},
    )
    (request,) = client.seen.requests
    shown = request.content.text.partition("\nleads to: ")[0]  # on Windows, to a drive
    assert shown == "command: rm -r /etc/x\nworkdir: /srv\npattern: /etc/*"
    client.emit("permission.replied", sessionID="ses_main", requestID="per_1")
    assert client.seen.state == "working"


@linux_only
@pytest.mark.parametrize("hooks", [True, False])
def test_a_turn_fails_with_its_process(start, tmp_path, hooks):
    client = start(hooks=hooks)
    with running_as("opencode", client.database.path, tmp_path) as process:
        client.pid = process.pid
        client.prompt()
        client.play.wait(1800)
        assert client.seen.state == "working"
    client.play.wait(2 if hooks else 20)
    assert (client.seen.state, client.seen.turns[0].ending) == ("failed", "exit")


@linux_only
def test_setting_the_clock_does_not_end_a_session(start, tmp_path, monkeypatch):
    client = start()
    with running_as("opencode", client.database.path, tmp_path) as process:
        client.pid = process.pid
        client.prompt()
        booted = psutil.boot_time()
        monkeypatch.setattr("psutil._pslinux.boot_time", lambda: booted + 600)
        client.play.wait(600)
        assert client.seen.state == "working"


@pytest.mark.parametrize("pid", [2**31, os.getpid()], ids=["impossible", "taken"])
def test_a_pid_from_another_machine_ends_nothing(start, pid):
    client = start(files=False)
    client.pid = pid
    client.prompt()
    client.play.wait(900)
    assert (client.seen.state, client.seen.spend) == ("working", None)
    client.emit("sidelight.disposed")
    assert client.seen.state == "ended"


def test_two_data_directories_are_two_accounts(home):
    copy_database("simple", home / "work")
    copy_database("interrupt", home / "personal")
    play = Player(OpenCodeSource([home / "work", home / "personal"]), home).scan(time.time())
    assert {session.account for session in play.sessions.values()} == {"work", "personal"}


def test_reading_a_closed_database_changes_and_creates_nothing(home):
    path = copy_database("subagents", home / "odd #?% name" if os.name == "posix" else home)
    before = path.read_bytes()
    assert player(path.parent).scan(time.time()).session.spend.tokens.total == 62218
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)


def test_a_long_read_never_holds_up_a_writer(start):
    client = start(hooks=False)
    for _ in range(45):
        client.complete(client.message("assistant"))
    play, writer = player(client.play.dir), client.database.connection
    writer.execute("PRAGMA busy_timeout = 0")
    for events in play.source.scan(client.play.now, 0):
        assert writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
        for event in events:
            play.fleet.apply(event)
            assert play.session.spend is None or play.session.spend.tokens.total == 45 * 118
    assert play.session.spend


@pytest.mark.parametrize(
    ("data", "count"),
    [
        ('{"role": "assis', "unreadable_records"),
        (b"\xff\xfe", "unreadable_records"),
        (20_000_000, "oversized_records"),
    ],
)
def test_a_damaged_row_costs_only_itself(start, data, count):
    client = start(hooks=False)
    client.complete(client.prompt())
    now, data = client.tick(), "x" * data if isinstance(data, int) else data
    times = {"time_created": now, "time_updated": now}
    client.database.put("message", id="msg_bad", session_id="ses_main", data=data, **times)
    client.complete(client.prompt())
    assert client.seen.spend.tokens.total == 2 * 118
    assert getattr(client.play.source.diagnostics, count) == 1


@pytest.mark.parametrize("damage", ["rubbish", "cut short", "another schema"])
def test_a_damaged_database_is_counted_and_read_once_mended(home, damage):
    play, path = player(home), copy_database("simple", home)
    if damage == "another schema":
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("DROP TABLE part")
    else:
        path.write_bytes(b"rubbish" * 999 if damage == "rubbish" else path.read_bytes()[:5000])
    play.scan(1798217000).wait(2)
    assert play.source.diagnostics.unreadable_files == 1
    assert all((each.state, each.spend) == ("unknown", None) for each in play.sessions.values())
    copy_database("simple", home)
    play.wait(2)
    assert play.session.state == "done"


def test_a_forgotten_session_comes_back_whole(start):
    client = start()
    client.complete(client.prompt())
    key = client.seen.key
    client.play.fleet.drop({key})
    client.play.source.forget(key)
    client.complete(client.prompt())
    assert client.seen.spend.tokens.total == 2 * 118


@pytest.mark.parametrize(
    "body", [b"", b"{}", b'{"type": "session.created", "properties": {"info": {"id": 5}}}']
)
def test_what_is_not_an_event_is_refused(home, body):
    with pytest.raises(BadHook):
        player(home).hook(body)


def test_the_first_releases_plugin_is_offered_only_what_it_can_do():
    assert waiting(b'{"type": "question.asked", "properties": {"id": "que_1"}}', []) is None
    hook = waiting(b'{"type": "permission.asked", "properties": {"id": "p", "always": ["*"]}}', [])
    assert [json.loads(hook.decision(Answer("s", "p", said))) for said in ("allow", "deny")] == [
        {"id": "p", "response": "once"},
        {"id": "p", "response": "reject"},
    ]
    assert (hook.holds_up_agent, hook.extras) == (False, Extras())


@pytest.mark.parametrize("shared", [True, False])
def test_version_2_takes_answers_by_key_and_only_in_its_shared_service(shared):
    options = [{"label": "Blue"}, {"label": "Red"}]
    fields = [{"key": "a", "options": options}, {"key": "b", "type": "multiselect"}]
    form = {"id": "f", "sessionID": "s", "metadata": {"kind": "question"}, "fields": fields}
    body = {"type": "form.created", "data": {"form": form}, "plugin": "0" * 16, "shared": shared}
    hook = waiting(json.dumps(body).encode(), [])
    answer = Answer("s", "f", "allow", ((1,), ()), texts=("", "Mine"))
    sent = hook and json.loads(hook.decision(answer))["answers"]
    assert sent == ({"a": "Red", "b": ["Mine"]} if shared else None)


def test_a_session_forgotten_in_mid_read_is_read_again_whole(home):
    copy_database("subagents", home)
    play = player(home)
    reading = play.source.scan(1798217050, 0)
    play.source.forget(next(filter(None, reading))[0].session)
    for events in reading:
        for event in events:
            play.fleet.apply(event)
    assert play.scan(1798217050).session.spend.tokens.total == 62218


@pytest.mark.parametrize(("files", "hooks"), [(True, False), (False, True), (True, True)])
def test_a_shell_command_is_a_turn_that_ends(tmp_path, files, hooks):
    client = OpenCode(tmp_path, files, hooks)
    client.message("user")
    run = client.message("assistant")
    client.tool(run)
    client.emit("message.updated", info=run | {"time": run["time"] | {"completed": client.tick()}})
    assert client.seen.state == "done"
    assert [(turn.prompt, turn.ending) for turn in client.seen.turns] == [("!ls", "stop")]


def test_its_branch_is_the_one_checked_out_at_each_prompt(start, home):
    git_dir, checkout = home / "blog/.git/worktrees/tags", home / "tags"
    git_dir.mkdir(parents=True)
    checkout.mkdir()
    (checkout / ".git").write_text(f"gitdir: {git_dir}\n")
    opencode = start(files=False)
    opencode.emit("session.updated", info=opencode.session | {"directory": str(checkout)})
    for head, branch in (("ref: refs/heads/fix/tags", "fix/tags"), ("0a1b" * 10, "HEAD")):
        (git_dir / "HEAD").write_text(f"{head}\n")
        opencode.complete(opencode.prompt())
        assert (opencode.seen.project, opencode.seen.branch) == ("blog", branch)
