"""Finished work of any size, in each client's own files."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.rigs.agents import OUTPUT, perform
from sidelight_sim.demo import actors

_CALLS_A_TURN = 20
_OPENCODE_TABLES = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS session(
        id TEXT PRIMARY KEY, parent_id, directory, title, time_created, time_updated,
        time_archived);
    CREATE TABLE IF NOT EXISTS message(
        id TEXT PRIMARY KEY, session_id TEXT, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS part(
        id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, time_created, time_updated, data);
    CREATE INDEX IF NOT EXISTS message_session ON message(session_id, time_created, id);
    CREATE INDEX IF NOT EXISTS part_message ON part(message_id, id);
    CREATE INDEX IF NOT EXISTS part_session ON part(session_id);
"""


class Load(NamedTuple):
    sessions: int = 1
    agents: int = 0  # in each session
    calls: int = 3  # by each main thread; a subagent makes three


def write_claude(home: Path, load: Load) -> None:
    for number in range(load.sessions):
        session = actors.Claude(f"load-{number}", "claude-opus-5", time.time() - 1800)
        for call in range(load.calls):
            if call % _CALLS_A_TURN == 0:
                session.prompt("Go on")
            session.use("Bash", 0, OUTPUT, command="pytest")
        for _ in range(load.agents):
            agent = session.spawn("workflow-subagent", "Scan", "wf_1")
            session.journal("wf_1", "started", agent, phase="Scan")
            for _ in range(3):
                session.use("Bash", 0, OUTPUT, agent, command="pytest")
            session.journal("wf_1", "result", agent)
        session.finish("Done.")
        perform(home, session.cues, hooks=False)


def write_codex(home: Path, load: Load) -> None:
    for number in range(load.sessions):
        main = actors.Codex(f"load-{number}", "gpt-5.5", time.time() - 1800)
        agents = [actors.Codex(f"{number}-{n}", "gpt-5.5", main.at + 9) for n in range(load.agents)]
        for thread in (main, *agents):
            if thread is not main:
                thread.source = {"subagent": {"thread_spawn": {"parent_thread_id": main.id}}}
            for call in range(load.calls if thread is main else 3):
                if call % _CALLS_A_TURN == 0:
                    thread.prompt("Go on")
                thread.run("pytest", 0, OUTPUT)
            thread.finish("Done.")
            perform(home, thread.cues, hooks=False)


def write_opencode(home: Path, load: Load) -> None:
    folder = home / "data" / "opencode"
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "opencode.db")) as database:
        database.executescript(_OPENCODE_TABLES)
        for number in range(load.sessions):
            _write_opencode_session(database, f"ses_{number}", None, load.calls)
            for agent in range(load.agents):
                _write_opencode_session(database, f"ses_{number}_{agent}", f"ses_{number}", 3)
        database.commit()


def _write_opencode_session(
    database: sqlite3.Connection, id: str, parent: str | None, calls: int
) -> None:
    def add(name: str, message: dict[str, Any], part: dict[str, Any]) -> None:
        row = f"msg_{id}_{name}", id, at, at, json.dumps(message)
        database.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", row)
        database.execute(
            "INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)",
            (f"prt_{id}_{name}", *row[:4], json.dumps(part)),
        )

    began = int(time.time() * 1000) - calls - 1
    for call in range(calls):
        at = began + call
        if call % _CALLS_A_TURN == 0:
            prompt = {"type": "text", "text": "Go on"}
            add(f"{call:06}a", {"role": "user", "time": {"created": at}}, prompt)
        reply = {
            "role": "assistant",
            "modelID": "gpt-5.5",
            "finish": "stop" if call == calls - 1 else "tool-calls",
            "time": {"created": at, "completed": at + 1},
            "tokens": {"input": 1000, "output": 100},
        }
        state = {"status": "completed", "input": {"command": "pytest"}, "output": OUTPUT}
        used = {"type": "tool", "tool": "bash", "callID": f"call_{id}_{call}"}
        add(f"{call:06}b", reply, used | {"state": state | {"time": {"start": at, "end": at + 1}}})
    row = id, parent, "/home/you/load", "Load", began, began + calls
    database.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?, NULL)", row)


WRITERS = {"Claude Code": write_claude, "Codex": write_codex, "OpenCode": write_opencode}
