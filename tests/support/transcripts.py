"""Made-up sessions, written line by line as a client would. Each reply costs $0.75 or $0.80."""

import json
import time
from datetime import UTC, datetime
from itertools import count

_numbers = count(1)


class _File:
    def __init__(self, path, at):
        self.path, self.at = path, at or time.time() - 7200
        path.parent.mkdir(parents=True, exist_ok=True)

    def wait(self, seconds):
        self.at += seconds
        return self

    def append(self, record):
        self.at += 1
        record["timestamp"] = datetime.fromtimestamp(self.at, UTC).isoformat("T", "milliseconds")
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record, separators=(",", ":")) + "\n")
        return self


class Transcript(_File):
    """Claude Code's."""

    def __init__(self, home, session="one", cwd="/home/sam/shop", at=None, model="claude-opus-4-8"):
        super().__init__(home / ".claude" / "projects" / "shop" / f"{session}.jsonl", at)
        self.session, self.cwd, self.model = session, str(cwd), model

    def write(self, **fields):
        own = {"uuid": f"line-{next(_numbers)}", "sessionId": self.session, "cwd": self.cwd}
        return self.append({**fields, **own})

    def prompt(self, content, **fields):
        return self.write(type="user", message={"role": "user", "content": content}, **fields)

    def reply(self, content="Done.", model=None, id=None, **usage):
        is_text = isinstance(content, str)
        message = {
            "id": id or f"msg_{next(_numbers)}",
            "model": model or self.model,
            "content": [{"type": "text", "text": content}] if is_text else content,
            "stop_reason": "end_turn" if is_text else "tool_use",
            "usage": {"input_tokens": 100_000, "output_tokens": 10_000, **usage},
        }
        return self.write(type="assistant", message=message)

    def call(self, tool, given, output="", failed=False, seconds=0, extra=None, **reply):
        id = f"toolu_{next(_numbers)}"
        self.reply([{"type": "tool_use", "id": id, "name": tool, "input": given}], **reply)
        block = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
        return self.wait(seconds).prompt([block], **(extra or {}))

    def run(self, command, output="", **options):
        return self.call("Bash", {"command": command}, output, **options)

    def edit(self, file="cart.py", old="a", new="b", **options):
        given = {"file_path": f"{self.cwd}/{file}", "old_string": old, "new_string": new}
        return self.call("Edit", given, **options)


class Codex(_File):
    THREAD = "01a20000-0000-7000-8000-000000000001"

    def __init__(self, home, at=None, **head):
        name = f"rollout-2026-12-01T10-00-00-{self.THREAD}.jsonl"
        super().__init__(home / ".codex" / "sessions" / "2026" / "12" / "01" / name, at)
        self.write("session_meta", id=self.THREAD, cwd="/home/sam/blog", **head)

    def write(self, kind, **payload):
        return self.append({"type": kind, "payload": payload})

    def turn(self, prompt, model="gpt-5.5", id=None):
        turn = f"turn-{next(_numbers)}"
        asked = {"type": "UserMessage", "id": turn, "content": [{"type": "text", "text": prompt}]}
        spent = {"input_tokens": 100_000, "output_tokens": 10_000, "total_tokens": 110_000}
        self.write("event_msg", type="task_started", turn_id=turn)
        self.write("turn_context", model=model)
        self.write("event_msg", type="item_completed", item=asked)
        self.write(
            "token_usage_record", response_id=id or f"resp_{turn}", turn_id=turn, usage=spent
        )
        return self.write("event_msg", type="task_complete", turn_id=turn)
