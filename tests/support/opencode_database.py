"""Writing OpenCode's database as OpenCode does, from the events that it sends."""

import json
import shutil
import sqlite3

from sidelight.sources.opencode.source import OpenCodeSource
from tests.support.replay import CAPTURES, Player


def copy_database(name, directory, version="opencode", file="opencode.db"):
    source = CAPTURES / version / name / "home" / ".local" / "share" / "opencode" / "opencode.db"
    directory.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(source, directory / file)


def player(directory):
    return Player(OpenCodeSource([directory]), directory)


class Database:
    """Has the real schema, and stays open in WAL mode."""

    def __init__(self, play):
        self.play = play
        self.path = copy_database("usage_limit", play.dir)
        self.connection = sqlite3.connect(self.path, isolation_level=None)
        self.connection.executescript(
            "PRAGMA synchronous = OFF; DELETE FROM part; DELETE FROM message; DELETE FROM session"
        )

    def store(self, event):
        given, now = event["properties"], int(self.play.now * 1000)
        if event["type"] in ("session.created", "session.updated"):
            info, time = given["info"], given["info"]["time"]
            self.put(
                "session",
                id=info["id"],
                parent_id=info.get("parentID"),
                directory=info["directory"],
                title=info["title"],
                time_created=time["created"],
                time_updated=time["updated"],
                time_archived=time.get("archived"),
                **dict.fromkeys(("project_id", "slug", "version"), "x"),
            )
        elif event["type"] in ("message.updated", "message.part.updated"):
            data = dict(given.get("info") or given["part"])
            row = {"id": data.pop("id"), "session_id": data.pop("sessionID"), "time_updated": now}
            if "part" in given:
                row |= {"message_id": data.pop("messageID"), "time_created": now}
            else:
                row["time_created"] = data["time"]["created"]
            self.put("part" if "part" in given else "message", **row, data=json.dumps(data))

    def put(self, table, **row):
        places = ", ".join("?" * len(row))
        query = f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({places})"
        self.connection.execute(query, list(row.values()))

    def announce(self):
        self.play.changed(self.path.with_name("opencode.db-wal"))
