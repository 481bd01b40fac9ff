"""A made-up Claude Code session, told through its transcript, hooks and registry."""

import json
import os
from datetime import UTC, datetime
from itertools import count

from tests.support.claude_captures import player

_numbers = count()


class Story:
    def __init__(self, directory, play=None, id="s1", cwd="/home/dev/shop"):
        self.play = play or player(directory)
        self.play.now = self.play.now or 1_800_000_000.0
        self.id, self.cwd = id, cwd
        self.transcript = directory / f"projects/-home-dev-shop/{id}.jsonl"
        self._registry = directory / f"sessions/{id}.json"

    @property
    def session(self):
        return self.play.sessions[self.id]

    def encode(self, type, **fields):
        self.play.now += 0.5
        stamp = datetime.fromtimestamp(self.play.now, UTC).isoformat()
        common = {"uuid": f"u{next(_numbers)}", "timestamp": stamp, "sessionId": self.id}
        return json.dumps({"type": type, **common, "cwd": self.cwd, **fields}).encode() + b"\n"

    def append(self, data, agent=None):
        folder = self.transcript.with_suffix("") / "subagents"
        self.play.append(folder / f"agent-{agent}.jsonl" if agent else self.transcript, data)

    def user(self, content, agent=None, **fields):
        self.append(self.encode("user", message={"content": content}, **fields), agent)

    def reply_line(self, block, id=None, stop=None, output=10, **usage):
        message = {
            "id": id or f"msg{next(_numbers)}",
            "model": "claude-opus-5-6",
            "content": [{"type": "text", "text": block} if isinstance(block, str) else block],
            "stop_reason": stop,
            "usage": {"input_tokens": 5, "output_tokens": output, **usage},
        }
        return self.encode("assistant", message=message)

    def reply(self, block, agent=None, **options):
        self.append(self.reply_line(block, **options), agent)

    def finish(self, agent=None):
        self.reply("Done.", agent, stop="end_turn")

    def call(self, id, tool="Bash", agent=None, **given):
        block = {"type": "tool_use", "id": id, "name": tool, "input": given}
        self.reply(block, agent, stop="tool_use")

    def result(self, id, content="", agent=None, **fields):
        self.user([{"type": "tool_result", "tool_use_id": id, "content": content}], agent, **fields)

    def hook(self, event, **fields):
        self.play.now += 0.5
        common = {"session_id": self.id, "cwd": self.cwd, "transcript_path": str(self.transcript)}
        self.play.hook({**common, "hook_event_name": event, **fields})

    def register(self, status, pid=None, **fields):
        self.play.now += 0.5
        entry = {"pid": pid or os.getpid(), "sessionId": self.id, "cwd": self.cwd, **fields}
        entry |= {"status": status, "statusUpdatedAt": self.play.now * 1000}
        self.play.changed(self.play.write(self._registry, json.dumps(entry).encode()))
