"""Input past each stated limit, given to commands that may use far less memory than its size."""

import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from http.client import HTTPConnection
from pathlib import Path

import pytest

from sidelight.api import published
from tests.support.relay import SIDELIGHT, RelayProcess, sidelight, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory limits")

MB = 1024 * 1024
CAP, HUGE = 300 * MB, 512 * MB
DEEP = b"[" * 100_000 + b"]" * 100_000


def cap_memory():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


def write_huge(path, then=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.truncate(file.tell() + HUGE)  # a hole, which takes no disk
        file.write(then)


@contextmanager
def capped_relay():
    options = {"stdout": subprocess.PIPE, "text": True, "preexec_fn": cap_memory}
    with subprocess.Popen([*SIDELIGHT, "run"], **options) as process:
        try:
            relay = RelayProcess(process)
            until(lambda: not relay.client.get("/v1/health")["loading"])
            yield relay
        finally:
            process.terminate()


def counts(relay):
    health = relay.client.get("/v1/health")
    assert health["faults"] == 0
    return health["sources"]["claude"]


def reply(id, /, **content):
    usage = {"input_tokens": 5, "output_tokens": 9}
    message = {"id": id, "model": "claude-opus-5", "usage": usage, "content": [content]}
    record = {"type": "assistant", "uuid": id, "sessionId": "s1", "cwd": "/home/dev/shop"}
    record |= {"timestamp": datetime.now(UTC).isoformat(), "message": message}
    return json.dumps(record).encode() + b"\n"


@pytest.fixture
def transcript():
    path = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", "-home-dev-shop", "s1.jsonl")
    path.parent.mkdir(parents=True)
    path.write_bytes(reply("first", type="text", text="Hello"))
    return path


def test_the_cap_is_one_that_reading_such_a_file_breaks(home):
    write_huge(home / "huge")
    command = [sys.executable, "-c", "import sys; sys.stdin.buffer.read()"]
    with (home / "huge").open("rb") as file:
        ran = subprocess.run(command, stdin=file, capture_output=True, preexec_fn=cap_memory)
    assert b"MemoryError" in ran.stderr


@pytest.mark.slow
def test_a_hook_that_never_ends_is_refused():
    with capped_relay() as relay:
        token = json.loads(published.hook_json("claude").read_bytes())["token"]
        body = (b" " * MB for _ in range(HUGE // MB))
        http = HTTPConnection("127.0.0.1", relay.port, timeout=60)
        with closing(http), suppress(ConnectionError):  # it may hang up before the end
            http.request("POST", "/v1/hooks/claude", body, {"Authorization": f"Bearer {token}"})
        relay.hook("UserPromptSubmit", prompt="Go")
        assert relay.states() == {"s1": "working"}
        assert counts(relay)["refused_hooks"] == 1


@pytest.mark.slow
def test_a_huge_line_and_a_deep_one_cost_only_themselves(transcript):
    write_huge(transcript, b"\n")
    deep = reply("deep", type="tool_use", id="t", name="Bash", input="@").replace(b'"@"', DEEP)
    with transcript.open("ab") as file:
        file.write(deep + reply("last", type="text", text="Goodbye"))
    with capped_relay() as relay:
        [session] = relay.client.get("/v1/state")["sessions"]
        assert session["tokens"]["output"] == 18
        assert (counts(relay)["oversized_records"], counts(relay)["unreadable_records"]) == (1, 1)
    usage = sidelight("usage", "--json", preexec_fn=cap_memory)
    assert json.loads(usage.stdout)["totals"]["output"] == 18


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "sessions/7.json",
        "projects/-home-dev-shop/s1/subagents/agent-a1.meta.json",
        "projects/-home-dev-shop/s1/workflows/wf_1.json",
    ],
)
def test_a_huge_file_beside_a_transcript_costs_only_itself(transcript, name):
    write_huge(Path(os.environ["CLAUDE_CONFIG_DIR"], name))
    with capped_relay() as relay:
        assert list(relay.states()) == ["s1"]
        assert counts(relay)["files"] == 1


@pytest.mark.parametrize(
    ("name", "command", "refusal"),
    [
        ("sidelight/settings.toml", "run", "too large"),
        ("sidelight/boards.toml", "boards", "KB"),
        (".claude/settings.json", "hooks install --client claude --yes", "over 8 MB"),
        (".codex/hooks.json", "hooks install --client codex --yes", "over 8 MB"),
    ],
)
def test_a_huge_file_of_settings_is_refused_and_left_alone(home, name, command, refusal):
    write_huge(home / name)
    ran = sidelight(*command.split(), preexec_fn=cap_memory)
    said = ran.stdout + ran.stderr
    assert (ran.returncode, refusal in said, "Traceback" in said) == (1, True, False), said
    assert (home / name).stat().st_size == HUGE
