"""Ways in which an OpenCode 2 session could be shown wrongly."""

import json
import os
from contextlib import closing

import pytest

from sidelight.sources.opencode import history
from tests.support.codex_opencode_ledger import calls
from tests.support.named_process import linux_only, running_as
from tests.support.opencode2 import TOKENS, OpenCode2


@pytest.fixture
def client(home):
    made = OpenCode2(home / "opencode")
    with closing(made.connection):
        yield made


def text(words):
    return {"type": "text", "text": words}


def test_a_change_shows_at_the_next_poll_though_file_times_and_sizes_stand_still(client):
    client.turn()
    client.turn()
    assert client.seen.state == "done"
    client.play.wait(7200)
    log = client.path.with_name("opencode.db-wal")
    client.connection.execute("PRAGMA wal_checkpoint(RESTART)")  # the log is now reused
    client.play.wait(1)
    before = {path: path.stat() for path in (client.path, log)}
    client.add("user", text="Again")
    for path, status in before.items():
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        assert path.stat().st_size == status.st_size
    assert client.seen.state == "working"


def test_a_final_answer_or_a_retried_error_does_not_end_the_turn(client):
    client.add("user", text="Go")
    client.respond(text("Done."))  # a prompt is waiting in its inbox
    assert client.seen.state == "working"
    error = {"type": "provider.transport", "message": "Connection reset"}
    client.respond(finish="error", error=error, retry={"attempt": 2, "error": error})
    assert client.seen.state == "working"
    assert client.seen.main.steps[-1].text.text == "Retry 2: Connection reset"


def test_a_background_subagent_and_the_turn_that_it_wakes_are_one_stretch_of_work(client):
    client.create("ses_child", parent_id="ses_main", title="Count", agent="general")
    client.add("user", "ses_child", text="You are a subagent spawned by another session.\nCount")
    started = {"sessionID": "ses_child", "status": "running"}
    client.turn("Go", client.call("subagent", {"description": "Count"}, metadata=started))
    child = client.seen.agents["ses_child"]
    assert (child.background, child.type, child.steps[0].text.text) == (True, "general", "Count")
    client.add("idle", "ses_child", outcome="succeeded")
    client.add("synthetic", text="<subagent>", description="Count")
    client.connection.execute(
        f"UPDATE session_v2 SET time_busy = {client.tick()} WHERE title IS NULL"
    )
    client.play.wait(20)
    client.respond(text("Ten."))
    client.add("idle", outcome="succeeded")
    assert [turn.prompt for turn in client.seen.turns] == ["Go"]
    assert client.play.states["ses_main"] == ["working", "done"]


@pytest.mark.parametrize(
    ("table", "row"),
    [
        ("job", {"notification_id": "n", "kind": "shell", "status": "running", "recovery": "{}"}),
        ("schedule", {"action": "{}", "when": "{}", "tz": "UTC", "next_due_at": 2e12}),
    ],
)
def test_it_is_not_done_while_a_command_or_a_schedule_will_wake_it(client, table, row):
    client.put(table, id="j", session_id="ses_main", **client.times(), **row)
    client.turn()
    client.play.wait(0)
    client.play.wait(300)
    assert client.seen.state == "working"
    client.connection.execute(f"DELETE FROM {table}")
    client.play.wait(1)
    client.play.wait(5)
    assert client.seen.state == "done"


def test_only_what_the_user_typed_is_a_prompt(client):
    client.add("synthetic", text="<system-reminder>Note: The user opened a file</system-reminder>")
    client.add("shell", command="ls")
    assert client.seen.state == "idle"
    client.turn('"Say \\"hello\\" twice"')
    client.turn("<system-reminder>Plan first</system-reminder>\nFix the total")
    client.add("user", text="Check the deploy", metadata={"schedule": {"id": "s"}})
    assert [turn.prompt for turn in client.seen.turns] == ['Say "hello" twice', "Fix the total"]


@pytest.mark.parametrize(
    ("error", "state", "kind"),
    [
        ("provider.content-filter", "refused", "refusal"),
        ("provider.go-limit", "failed", "limit"),
        ("provider.auth", "failed", "error"),
    ],
)
def test_errors_limits_and_refusals_are_told_apart(client, error, state, kind):
    client.add("user", text="Go")
    client.add("idle", outcome="failed", error={"type": error, "message": "No"})
    assert (client.seen.state, client.seen.problem.kind) == (state, kind)


def test_a_question_shows_from_files_and_stays_one_when_the_plugin_tells_of_it(client):
    asked = client.call("question", {"questions": [{"question": "Which?"}]}, "running")
    message = client.add("assistant", content=[asked])
    assert [ask.kind for ask in client.seen.requests] == ["question"]
    metadata = {"kind": "question", "tool": {"messageID": message, "id": "c0"}}
    fields = [{"key": "q0", "description": "Which?"}]
    client.emit(
        "form.created",
        form={"id": "frm_1", "sessionID": "ses_main", "metadata": metadata, "fields": fields},
    )
    assert [ask.id for ask in client.seen.requests] == ["frm_1"]
    client.emit("form.cancelled", id="frm_1")
    assert client.seen.state == "working"


def test_an_mcp_servers_form_is_a_question(client):
    form = {"id": "frm_1", "sessionID": "ses_main", "title": "Ship", "fields": [{"key": "city"}]}
    client.emit("form.created", form=form)
    (request,) = client.seen.requests
    assert (request.kind, request.questions) == ("question", ())
    assert "Ship: city" in request.content.text


def test_a_forks_copies_are_not_counted_and_compaction_is(client):
    client.turn()
    client.create("ses_fork", fork_session_id="ses_main")
    client.connection.execute(
        """INSERT INTO session_message SELECT id || 'f', 'ses_fork', type, seq, time_created,
        time_updated, data FROM session_message"""
    )
    client.add("compaction", "ses_fork", status="completed", reason="auto", tokens=TOKENS, cost=2)
    assert client.seen.spend.tokens.total == 118
    fork = client.play.sessions["ses_fork"]
    assert (fork.spend.tokens.total, fork.compactions, fork.turns) == (118, 1, [])
    rows = history.read(str(client.path), None).rows
    assert [(row[4], row[5].client_usd) for row in rows] == [("ses_main", 0.5), ("ses_fork", 2)]


def test_a_turn_after_a_revert_shows(client):
    client.turn()
    client.turn("Second")
    assert client.seen.state == "done"
    client.connection.execute("DELETE FROM session_message WHERE rowid > 3")
    client.add("user", text="Second, reworded")
    assert (client.seen.state, client.seen.turns[-1].prompt) == ("working", "Second, reworded")


def test_parts_in_their_own_table_replace_a_messages_content(client):
    item = client.call("shell", {"command": "make"}, metadata={"exit": 2})
    part = {"message_id": client.respond(), "session_id": "ses_main", "ordinal": 0, "type": "tool"}
    client.put("session_part", **part, **client.times(), data=json.dumps(item))
    assert [(call.target, call.outcome) for call in calls(client.seen.main)] == [("make", "failed")]


def test_a_new_kind_of_row_is_counted_and_costs_only_itself(client):
    client.add("hologram", text=5)
    client.turn()
    assert (client.seen.state, client.play.source.diagnostics.unknown_records) == ("done", 1)


@linux_only
def test_the_service_keeps_no_session_alive_but_its_death_fails_a_turn(client, tmp_path):
    with running_as("opencode", client.path, tmp_path) as service:
        client.emit("session.execution.started", service.pid)
        assert (client.seen.state, client.seen.pid) == ("working", None)
    assert client.seen.state == "failed"
    with running_as("opencode", client.path, tmp_path / "..") as service:
        client.emit("session.execution.started", service.pid)  # it resumes the turn
        client.emit("session.execution.succeeded", service.pid)
        assert client.seen.state == "done"
        assert client.play.fleet.prune(client.play.now + 2 * 86400) == ["opencode:ses_main"]


def test_usage_reads_a_long_table_in_pieces_and_each_row_once(client, monkeypatch):
    monkeypatch.setattr(history, "_ROWS_AT_ONCE", 4)
    for _ in range(7):
        client.turn()
    readings = [history.read(str(client.path), None)]
    while readings[-1].more:
        readings.append(history.read(str(client.path), readings[-1].bookmark))
    assert sum(len(reading.rows) for reading in readings) == 7
    assert not history.read(str(client.path), readings[-1].bookmark).afresh
    client.connection.execute("DELETE FROM session_message WHERE rowid = 2")
    assert history.read(str(client.path), readings[-1].bookmark).afresh
