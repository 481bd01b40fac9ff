"""`usage` against ccusage on a made-up history, and how fast commands start.

    python benchmarks/usage.py [MEGABYTES]

Needs macOS or Linux, and `ccusage` on the PATH for the comparison.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import psutil

Rows = list[tuple[str, str, str]]

SIDELIGHT = [sys.executable, "-m", "sidelight"]
CCUSAGE = ["ccusage", "daily", "--json", "--offline", "-z", "UTC"]
_ROUNDS = 3
_MODELS = ("claude-opus-5", "claude-opus-5-5", "claude-sonnet-4-5", "claude-haiku-4-5-20251001")
_PEER_KEYS = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_read": "cacheReadTokens",
    "cache_write": "cacheCreationTokens",
}


class Writer:
    """Claude Code transcripts: about 2,000 files and 60,000 responses a gigabyte."""

    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()
        self._random = random.Random(1)
        pieces = ("total = price * count", '    print("grüße", row)', "", "\treturn cart.items")
        self._prose = "\n".join(self._random.choices(pieces, k=20_000))

    def write(self, config_dir: Path, megabytes: int) -> None:
        left, earlier = megabytes * 1_000_000, ""
        while left > 0:
            session, cwd = self._name(""), f"/home/sam/project-{self._random.randrange(16)}"
            lines = "".join(self._session(session, cwd))
            resumed = earlier if self._random.random() < 0.05 else ""
            path = config_dir / "projects" / cwd.replace("/", "-") / f"{session}.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
            left -= path.write_bytes((resumed + lines).encode())
            earlier = lines

    def _session(self, session: str, cwd: str) -> Iterator[str]:
        at = time.time() - self._random.uniform(1, 90) * 86400
        model = self._random.choice(_MODELS)

        def line(kind: str, message: dict[str, object], **more: object) -> str:
            when = datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")
            record = {
                "parentUuid": self._name(""), "cwd": cwd, "sessionId": session,
                "version": "2.1.220", "type": kind, "message": message, **more,
                "uuid": self._name(""), "timestamp": when.replace("+00:00", "Z"),
            }  # fmt: skip
            return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"

        for turn in range(1 + int(self._random.expovariate(1 / 28))):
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
                content = [{"type": "text", "text": self._text(600)}]
                so_far = {**usage, "output_tokens": output if part == parts else 2}
                message = {"model": model, "id": id, "role": "assistant", "content": content}
                yield line("assistant", {**message, "usage": so_far}, requestId=request)
            for _ in range(self._random.randint(1, 2)):
                text = self._text(3000)
                content = [{"type": "tool_result", "content": text}]
                yield line("user", {"role": "user", "content": content}, toolUseResult=text)

    def _text(self, mean: int) -> str:
        start = self._random.randrange(len(self._prose) // 2)
        return self._prose[start : start + int(self._random.expovariate(1 / mean))]

    def _name(self, prefix: str) -> str:
        return f"{prefix}{self._random.getrandbits(104):026x}"


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # its children included
    output: bytes

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s CPU)"


def run(command: list[str], env: dict[str, str]) -> Run:
    began, before = time.perf_counter(), os.times()
    output = subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE).stdout
    return Run(time.perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4]), output)


def peak_megabytes(command: list[str], env: dict[str, str]) -> float:
    """Of all its processes together, with pages that they share counted once on Linux."""
    peak = 0
    with psutil.Popen(command, env=env, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                sizes = [p.memory_full_info() for p in (process, *process.children(True))]
                peak = max(peak, sum(getattr(size, "pss", size.rss) for size in sizes))
            time.sleep(0.01)
    return peak / 1e6


def measure(megabytes: int = 1000) -> Rows:
    with tempfile.TemporaryDirectory(prefix="sl-") as scratch:
        home = Path(scratch)
        env = {
            "PATH": os.environ["PATH"],
            "TZ": "UTC",
            "HOME": scratch,
            "CLAUDE_CONFIG_DIR": str(home / "claude"),
            "SIDELIGHT_HOME": str(home / "sidelight"),
            "PYTHONPYCACHEPREFIX": str(home / "compiled"),  # as an installation would have
        }
        writer = Writer()
        writer.write(home / "claude", megabytes)
        return [*_usage(env, dict(writer.totals), megabytes), *_start_up(env)]


def _usage(env: dict[str, str], truth: dict[str, int], megabytes: int) -> Rows:
    ours, cache = [*SIDELIGHT, "usage", "--json"], Path(env["SIDELIGHT_HOME"], "cache")
    has_peer = shutil.which(CCUSAGE[0]) is not None
    run(ours, env)  # compiles
    colds, warms, peers = [], [], []
    for _ in range(_ROUNDS):
        shutil.rmtree(cache)
        colds.append(run(ours, env))
        warms.append(run(ours, env))
        peers += [run(CCUSAGE, env)] if has_peer else []
    shutil.rmtree(cache)
    memory = peak_megabytes(ours, env)

    cold, warm, name = min(colds), min(warms), f"`usage` on {megabytes:,} MB"
    right = all(truth.items() <= json.loads(r.output)["totals"].items() for r in colds + warms)
    results = [str(cold), f"{memory:.0f} MB", str(warm), "exact" if right else "WRONG"]
    if has_peer:
        peer, peer_memory = min(peers), peak_megabytes(CCUSAGE, env)
        totals = json.loads(peer.output)["totals"]
        agrees = truth == {kind: totals[key] for kind, key in _PEER_KEYS.items()}
        comparisons = [
            f"{peer.seconds / cold.seconds:.1f}× faster than ccusage's {peer}",
            f"{memory / peer_memory:.0%} of ccusage's {peer_memory:.0f} MB",
            f"{peer.seconds / warm.seconds:.0f}× faster",
            "so are ccusage's" if agrees else "ccusage's are not",
        ]
    else:
        comparisons = ["ccusage is not installed"] * len(results)
    targets = {
        "no cache": "2× faster than ccusage",
        "peak memory": "half of ccusage's",
        "warm cache": "8× faster than ccusage",
        "totals": "exact",
    }
    return [
        (f"{name}, {what}", f"{result}; {comparison}", target)
        for (what, target), result, comparison in zip(
            targets.items(), results, comparisons, strict=True
        )
    ]


def _start_up(env: dict[str, str]) -> Rows:
    commands = {"": [sys.executable, "-c", ""], "--help": [*SIDELIGHT, "--help"]}
    commands["status"] = [*SIDELIGHT, "status"]
    recent = Path(env["HOME"], "recent")
    Writer().write(recent, 3)
    env = {**env, "CLAUDE_CONFIG_DIR": str(recent)}
    with subprocess.Popen([*SIDELIGHT, "run"], env=env, stdout=subprocess.PIPE) as relay:
        try:
            if not (relay.stdout and relay.stdout.readline()):
                raise RuntimeError("The relay did not start.")
            rounds = [{key: run(each, env) for key, each in commands.items()} for _ in range(15)]
        finally:
            relay.terminate()
    best = {key: min(each[key].seconds for each in rounds) for key in commands}
    return [
        (
            name,
            f"{best[key] * 1000:.0f} ms, {best[key] / best['']:.1f}× a bare Python start",
            target,
        )
        for key, name, target in (
            ("--help", "`sidelight --help`", "under 5×"),
            ("status", "`status` against a running relay", "under 12×"),
        )
    ]


if __name__ == "__main__":
    for row in measure(*map(int, sys.argv[1:2])):
        print(" | ".join(row))
