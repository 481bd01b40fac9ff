"""Writing a made-up Codex rollout, line by line, in front of a real source."""

import json
from datetime import UTC, datetime
from pathlib import Path

START = 1_700_000_000.0


def uuid7(at, serial=0):
    digits = f"{int(at * 1000):012x}"
    return f"{digits[:8]}-{digits[8:]}-7000-8000-{serial:012x}"


def usage(fresh, output):
    return {"input_tokens": fresh, "output_tokens": output, "total_tokens": fresh + output}


class Thread:
    """With `live` off, lines are written but the source is not told."""

    def __init__(self, play, home=".", live=True, **head):
        play.now = max(play.now, START) + 1
        self.play, self.live = play, live
        self.id = uuid7(play.now)
        self.name = Path(home, "sessions", "2023", "11", "14", f"rollout-2023-{self.id}.jsonl")
        self.path = play.dir / self.name
        self.turn = None
        self.line("session_meta", id=self.id, **{"cwd": "/home/sam/blog", **head})

    @property
    def session(self):
        return self.play.sessions[self.id]

    def line(self, kind, /, **payload):
        self.play.now += 0.1
        time = datetime.fromtimestamp(self.play.now, UTC).isoformat()
        self.raw(json.dumps({"timestamp": time, "type": kind, "payload": payload}).encode() + b"\n")

    def raw(self, data):
        self.play.write(self.name, data, "ab")
        if self.live:
            self.play.changed(self.path)

    def event(self, kind, /, **payload):
        self.line("event_msg", type=kind, **payload)

    def prompt(self, text="Go", turn=None):
        self.turn = turn or uuid7(self.play.now, 1)
        self.event("task_started", turn_id=self.turn)
        self.event("user_message", message=text)

    def spend(self, fresh, output):
        id = f"resp_{self.play.now}"
        self.line("token_usage_record", response_id=id, model="m", usage=usage(fresh, output))

    def count(self, last, total):
        info = {"last_token_usage": usage(*last), "total_token_usage": usage(*total)}
        self.event("token_count", info=info)

    def limit(self, percent, **extra):
        window = {"used_percent": percent, "window_minutes": 300, "resets_at": START + 9000}
        self.event("token_count", rate_limits={"primary": window, **extra})

    def call(self, id, tool, **arguments):
        given = json.dumps(arguments)
        self.line("response_item", type="function_call", call_id=id, name=tool, arguments=given)

    def script(self, id, source):
        self.line("response_item", type="custom_tool_call", call_id=id, name="exec", input=source)

    def output(self, id, text):
        self.line("response_item", type="function_call_output", call_id=id, output=text)

    def ran(self, id, command, code=0):
        item = {"id": id, "command": ["/bin/bash", "-lc", command], "exit_code": code}
        self.event("item_completed", item={"type": "CommandExecution", **item})

    def spawn(self, live=True):
        source = {"subagent": {"thread_spawn": {"parent_thread_id": self.id}}}
        child = Thread(self.play, live=live, source=source)
        self.event("collab_agent_spawn_end", call_id=f"call {child.id}", new_thread_id=child.id)
        child.prompt()
        return child

    def hook(self, name, **fields):
        self.play.now += 0.05
        common = {"session_id": self.id, "turn_id": self.turn, "transcript_path": str(self.path)}
        self.play.hook({**common, "hook_event_name": name, **fields})
