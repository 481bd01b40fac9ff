"""OpenCode 2's recordings, and writing its database as it does."""

import json
import sqlite3
import time
from contextlib import closing

from tests.support.opencode_database import copy_database, player
from tests.support.replay import CAPTURES, json_lines

TOKENS = {"input": 100, "output": 10, "reasoning": 1, "cache": {"read": 5, "write": 2}}  # 118


def events(name):
    """With the time at which each was received. `upgraded` begins with version 1's."""
    known = set()
    for line in json_lines(CAPTURES / "opencode2" / name / "hooks.jsonl"):
        event = line["payload"]
        if (id := event.get("data", {}).get("sessionID")) and id not in known:
            known.add(id)
            if event["type"] != "session.created":  # the plugin looks it up
                times = {"created": line["t"] * 1000 - 60_000}
                data = {"sessionID": id, "location": {"directory": "/home/sam/blog"}, "time": times}
                yield line["t"], {"type": "sidelight.session", "data": data}
        if "type" in event:
            yield line["t"], event


def sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


class OpenCode2:
    """Has the real schema, and stays open in WAL mode. Only `poll` notices its writes."""

    def __init__(self, directory):
        self.play = player(directory)
        self.play.now = time.time()
        self.path = copy_database("simple", directory, "opencode2")
        self.connection = sqlite3.connect(self.path, isolation_level=None)
        self.connection.executescript(
            "PRAGMA synchronous = OFF; DELETE FROM session_message; DELETE FROM session_v2"
        )
        self.create("ses_main")

    @property
    def seen(self):
        self.play.wait(0)
        return self.play.sessions["ses_main"]

    def tick(self):
        self.play.now += 0.1
        return int(self.play.now * 1000)

    def put(self, table, **row):
        names, places = ", ".join(f"`{name}`" for name in row), ", ".join("?" * len(row))
        query = f"INSERT OR REPLACE INTO {table} ({names}) VALUES ({places})"
        self.connection.execute(query, list(row.values()))

    def times(self):
        return dict.fromkeys(("time_created", "time_updated"), self.tick())

    def create(self, id, **more):
        required = dict.fromkeys(("project_id", "slug", "version"), "x")
        self.put("session_v2", id=id, directory="/blog", **self.times(), **required, **more)

    def add(self, type, session="ses_main", **data):
        times = self.times()
        now = times["time_created"]
        data["time"] = {"created": now, **data.get("time", {})}
        id = f"msg_{now}"
        self.put(
            "session_message",
            id=id, session_id=session, type=type, seq=now, data=json.dumps(data), **times,
        )  # fmt: skip
        return id

    def respond(self, *content, session="ses_main", finish="stop", **more):
        ended = dict.fromkeys(("streamed", "completed"), int(self.play.now * 1000) + 150)
        given = {"model": {"id": "big", "providerID": "mock"}, "tokens": TOKENS, "cost": 0.5}
        return self.add(
            "assistant", session, content=content, finish=finish, time=ended, **given, **more
        )

    def turn(self, prompt="Go", *content, session="ses_main"):
        self.add("user", session, text=prompt)
        self.respond(*content, session=session)
        self.add("idle", session, outcome="succeeded")

    def call(self, name, given, status="completed", **state):
        state = {"status": status, "input": given, **state}
        now = self.tick()
        return {"type": "tool", "id": "c0", "name": name, "state": state, "time": {"created": now}}

    def emit(self, type, pid=None, **data):
        event = {"type": type, "created": self.tick(), "data": {"sessionID": "ses_main", **data}}
        self.play.hook(event | {"pid": pid, "shared": True, "directory": "/blog"})
