"""`usage` and `history` against ccusage, on the same transcripts.

SIDELIGHT_BENCHMARK_TRANSCRIPTS may name a Claude Code directory to read in place of a made-up one.
"""

import json
import os
import shutil
import statistics
import time
from pathlib import Path

from benchmarks.rigs.agents import open_sessions, perform
from benchmarks.rigs.history import History, fill_with_tasks
from benchmarks.rigs.processes import SIDELIGHT, Run, peak_megabytes, relay_process, run, until
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rows import Row
from sidelight.history.tasks import Filter, count_tasks
from sidelight.paths import cache_dir, state_dir

USAGE = [*SIDELIGHT, "usage", "--json"]
HISTORY = [*SIDELIGHT, "history", "--json"]
CCUSAGE = ["ccusage", "daily", "--json", "--offline", "-z", "UTC"]
_NO_PEER = "`npm install -g ccusage@20.0.24` to compare"
_PEER_KEYS = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_read": "cacheReadTokens",
    "cache_write": "cacheCreationTokens",
}
_QUERIES = (
    ["history"],
    ["history", "--search", "checkout 77"],
    ["history", "--project", "project-3", "--since", "7d", "--json"],
    ["history", "compare"],
)


def measure(quick: bool = False) -> list[Row]:
    megabytes, rounds = (150, 1) if quick else (1000, 5)
    with scratch_home() as home:
        truth = None
        if given := os.environ.get("SIDELIGHT_BENCHMARK_TRANSCRIPTS"):
            (home / "claude").mkdir()
            (home / "claude" / "projects").symlink_to(Path(given, "projects").absolute())
            megabytes = sum(file.stat().st_size for file in Path(given).rglob("*.jsonl")) // 10**6
        else:
            history = History()
            history.write(home / "claude", megabytes)
            truth = dict(history.totals)
            os.sync()  # or writing it out would compete with the first rounds
        rows = _against_ccusage(f"on {megabytes:,} MB", truth, rounds)
        if not given:  # it adds live sessions to the directory
            rows.append(_lag_during_the_fill(home))
    return rows + _queries(10_000 if quick else 100_000, rounds)


def _against_ccusage(size: str, truth: dict[str, int] | None, rounds: int) -> list[Row]:
    has_peer = shutil.which(CCUSAGE[0]) is not None
    run(USAGE)
    firsts, colds, warms, peers = [], [], [], []
    for _ in range(rounds):
        _start_afresh()
        firsts.append(run(USAGE))
        _start_afresh(keep_prices=True)
        colds.append(run(USAGE))
        warms.append(run(USAGE))
        peers += [run(CCUSAGE)] if has_peer else []
    _start_afresh()
    fill = run(HISTORY)
    _start_afresh()
    usage_memory = peak_megabytes(USAGE)
    _start_afresh()
    fill_memory = peak_megabytes(HISTORY)

    peer, slower, share, halved = min(peers, default=None), _NO_PEER, _NO_PEER, None
    expected = [truth] if truth else []
    if peer:
        theirs, peer_memory = json.loads(peer.output)["totals"], peak_megabytes(CCUSAGE)
        expected.append({kind: theirs[key] for kind, key in _PEER_KEYS.items()})
        slower = f"{fill.seconds / peer.seconds:.1f}× ccusage's time"
        share, halved = f"ccusage {peer_memory:.0f} MB", usage_memory <= peer_memory / 2
    totals = [json.loads(each.output)["totals"] for each in firsts + colds + warms]
    exact = (
        all(e.items() <= found.items() for e in expected for found in totals) if expected else None
    )
    return [
        _speed(f"`usage` {size}, no cache", min(firsts), peer, 2),
        _speed(f"`usage` {size}, no cache but the price tables", min(colds), peer, 2),
        _speed(f"`usage` {size}, warm cache", min(warms), peer, 15),
        Row(f"`usage` {size}, peak memory", f"{usage_memory:.0f} MB; {share}", "half", halved),
        Row(
            f"`usage` {size}, totals",
            f"{len(expected)} checked",
            "the known ones, and ccusage's",
            exact,
        ),
        Row(
            f"First `history` {size}",
            f"{fill} for {len(json.loads(fill.output)['tasks']):,} tasks; {slower}",
            "at most 10×",
            peer and fill.seconds <= 10 * peer.seconds,
        ),
        Row(
            f"First `history` {size}, peak memory",
            f"{fill_memory:.0f} MB",
            "200 MB",
            fill_memory < 200,
        ),
    ]


def _lag_during_the_fill(home: Path) -> Row:
    """From a hook to the relay's state."""
    _start_afresh(keep_prices=True)
    (session,) = open_sessions(home, 1)
    times = []
    with relay_process() as relay:
        until(lambda: count_tasks(Filter()))
        stored = count_tasks(Filter())
        for number in range(40):
            session.at = time.time()
            command = f"make step{number}."
            call = session.start_command(command)
            began = time.perf_counter()
            perform(home, session.take())
            until(lambda: command in str(relay.get("/v1/state")))  # noqa: B023
            times.append(1000 * (time.perf_counter() - began))
            session.end_command(call, command)
            perform(home, session.take())
            time.sleep(0.05)
        if count_tasks(Filter()) == stored:
            raise RuntimeError("The relay was not filling history meanwhile.")
    slow = statistics.quantiles(times, n=20)[-1]
    figure = f"median {statistics.median(times):.0f} ms, 95% within {slow:.0f} ms"
    return Row(
        "Hook to state while the relay fills history", figure, "95% within 60 ms", slow <= 60
    )


def _queries(count: int, rounds: int) -> list[Row]:
    with scratch_home() as home:
        History().write(home / "claude", 2)
        run(HISTORY)
        fill_with_tasks(count)
        status = min(run([*SIDELIGHT, "status"]) for _ in range(rounds))
        times = [min(run([*SIDELIGHT, *query]) for _ in range(rounds)) for query in _QUERIES]
    return [
        Row(
            f"`{' '.join(query)}` over {count:,} tasks",
            f"{best}; `status` {status.seconds:.2f} s",
            "at most twice `status`",
            best.seconds <= 2 * status.seconds,
        )
        for query, best in zip(_QUERIES, times, strict=True)
    ]


def _start_afresh(keep_prices: bool = False) -> None:
    for file in (*cache_dir().glob("*.db" if keep_prices else "*"), *state_dir().glob("history*")):
        file.unlink()


def _speed(name: str, ours: Run, peer: Run | None, wanted: int) -> Row:
    target = f"{wanted}× as fast as ccusage"
    if peer is None:
        return Row(name, f"{ours}; {_NO_PEER}", target)
    factor = peer.seconds / ours.seconds
    return Row(name, f"{ours}; {factor:.1f}× as fast as ccusage's {peer}", target, factor >= wanted)
