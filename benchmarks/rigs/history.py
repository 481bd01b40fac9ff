"""A made-up past, the same on every run."""

import json
import os
import random
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from msgspec import structs

from sidelight.history import rows
from sidelight.history.store import transaction, with_store

_MODELS = ("claude-opus-5", "claude-opus-5-5", "claude-sonnet-4-5", "claude-haiku-4-5-20251001")


class History:
    """Claude Code transcripts: about 2,000 files and 60,000 responses a gigabyte."""

    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()
        self._random = random.Random(1)
        self._earlier = ""
        pieces = ("total = price * count", '    print("grüße", row)', "", "\treturn cart.items")
        self._prose = "\n".join(self._random.choices(pieces, k=20_000))

    def write(self, config_dir: Path, megabytes: int) -> None:
        left = megabytes * 1_000_000
        while left > 0:
            left -= self.write_session(config_dir)

    def write_session(self, config_dir: Path, mean_responses: float = 28) -> int:
        """At any time in the last 90 days. One in twenty resumes the one before. Returns bytes."""
        session, cwd = self._name(""), f"/home/sam/project-{self._random.randrange(16)}"
        count = 1 + int(self._random.expovariate(1 / mean_responses))
        ended = time.time() - self._random.uniform(0, 90) * 86400
        lines = "".join(self._session(session, cwd, ended - 20 * count, count))
        resumed, self._earlier = self._earlier if self._random.random() < 0.05 else "", lines
        path = config_dir / "projects" / cwd.replace("/", "-") / f"{session}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        size = path.write_bytes((resumed + lines).encode())
        os.utime(path, (ended, ended))
        return size

    def _session(self, session: str, cwd: str, at: float, responses: int) -> Iterator[str]:
        model = self._random.choice(_MODELS)

        def line(kind: str, message: dict[str, object], **more: object) -> str:
            when = datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")
            record = {
                "parentUuid": self._name(""), "cwd": cwd, "sessionId": session,
                "version": "2.1.220", "type": kind, "message": message, **more,
                "uuid": self._name(""), "timestamp": when.replace("+00:00", "Z"),
            }  # fmt: skip
            return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"

        for turn in range(responses):
            if turn % 8 == 0:
                yield line("user", {"role": "user", "content": f"Fix step {turn} of the checkout"})
            call = self._call(cwd)
            at += self._random.uniform(1, 20)
            fresh, output, written = (self._random.randint(3, most) for most in (12, 800, 3000))
            read = 15_000 + 1500 * turn
            self.totals.update(input=fresh, output=output, cache_read=read, cache_write=written)
            id, request, parts = self._name("msg_"), self._name("req_"), self._random.randint(1, 4)
            usage = {
                "input_tokens": fresh, "cache_creation_input_tokens": written,
                "cache_read_input_tokens": read,
                "cache_creation": {"ephemeral_1h_input_tokens": written},
            }  # fmt: skip
            for part in range(1, parts + 1):
                content = [call if part == parts else {"type": "text", "text": self._text(600)}]
                so_far = {**usage, "output_tokens": output if part == parts else 2}
                message = {"model": model, "id": id, "role": "assistant", "content": content}
                yield line("assistant", {**message, "usage": so_far}, requestId=request)
            for _ in range(self._random.randint(1, 2)):
                text = self._text(3000)
                content = [{"type": "tool_result", "tool_use_id": call["id"], "content": text}]
                yield line("user", {"role": "user", "content": content}, toolUseResult=text)

    def _call(self, cwd: str) -> dict[str, object]:
        file = f"{cwd}/part{self._random.randrange(40)}.py"
        tool, given = self._random.choice(
            [
                ("Read", {"file_path": file}),
                ("Edit", {"file_path": file, "old_string": "old", "new_string": self._text(400)}),
                ("Bash", {"command": "uv run pytest -q 2>&1 | tail -20"}),
                ("Bash", {"command": f"git status --short && grep -n total {file}"}),
            ]
        )
        return {"type": "tool_use", "id": self._name("toolu_"), "name": tool, "input": given}

    def _text(self, mean: int) -> str:
        start = self._random.randrange(len(self._prose) // 2)
        return self._prose[start : start + int(self._random.expovariate(1 / mean))]

    def _name(self, prefix: str) -> str:
        return f"{prefix}{self._random.getrandbits(104):026x}"


@with_store
def fill_with_tasks(db: sqlite3.Connection, count: int) -> None:
    """Variations on a stored task, spread over three years."""
    dice, now = random.Random(1), time.time()
    detail = rows.detail_of(db, rows.select(db, "LIMIT 1")[0])
    with transaction(db):
        for number in range(count):
            at = now - (count - number) * 3 * 365 * 86400 / count
            task = structs.replace(
                detail.task,
                id=f"{dice.getrandbits(48):012x}",
                session=f"session-{number // 2}",
                project=f"project-{dice.randrange(16)}",
                title=f"Fix step {number} of the checkout, and run the tests afterwards",
                category=dice.choice(("coding", "debugging", "research")),
                started_at=at,
                ended_at=at + 300,
                models=(dice.choice(_MODELS),),
                priced_usd=dice.lognormvariate(0, 1),
                tests=dice.choice(("passed", "failed", None)),
            )
            rows.write(db, structs.replace(detail, task=task))
