"""`usage` against ccusage, on the same history."""

import json
import os
import shutil

from benchmarks.rigs.history import History
from benchmarks.rigs.processes import SIDELIGHT, Run, peak_megabytes, run
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rows import Row
from sidelight.paths import cache_dir

USAGE = [*SIDELIGHT, "usage", "--json"]
CCUSAGE = ["ccusage", "daily", "--json", "--offline", "-z", "UTC"]
_NO_PEER = "`npm install -g ccusage@20.0.24` to compare"
_PEER_KEYS = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_read": "cacheReadTokens",
    "cache_write": "cacheCreationTokens",
}


def measure(quick: bool = False) -> list[Row]:
    megabytes, rounds = (150, 2) if quick else (1000, 5)
    has_peer = shutil.which(CCUSAGE[0]) is not None
    with scratch_home() as home:
        history = History()
        history.write(home / "claude", megabytes)
        os.sync()  # or writing it out would compete with the first rounds
        run(USAGE)
        colds, warms, peers = [], [], []
        for _ in range(rounds):
            shutil.rmtree(cache_dir())
            colds.append(run(USAGE))
            warms.append(run(USAGE))
            peers += [run(CCUSAGE)] if has_peer else []
        shutil.rmtree(cache_dir())
        memory = peak_megabytes(USAGE)
        peer_memory = peak_megabytes(CCUSAGE) if has_peer else 0

    truth, name = dict(history.totals), f"`usage` on {megabytes:,} MB"
    exact = all(truth.items() <= json.loads(r.output)["totals"].items() for r in colds + warms)
    totals = "exact" if exact else "wrong"
    peer = min(peers, default=None)
    if peer:
        theirs = json.loads(peer.output)["totals"]
        agrees = truth == {kind: theirs[key] for kind, key in _PEER_KEYS.items()}
        totals += "; ccusage's are exact" if agrees else "; ccusage's are wrong"
    share = f"{memory / peer_memory:.0%} of ccusage's {peer_memory:.0f} MB" if peer else _NO_PEER
    return [
        _speed(f"{name}, no cache", min(colds), peer, 2),
        _speed(f"{name}, warm cache", min(warms), peer, 8),
        Row(
            f"{name}, peak memory",
            f"{memory:.0f} MB; {share}",
            "half of ccusage's",
            memory <= peer_memory / 2 if peer else None,
        ),
        Row(f"{name}, totals", totals, "exact", exact),
    ]


def _speed(name: str, ours: Run, peer: Run | None, wanted: int) -> Row:
    target = f"{wanted}× as fast as ccusage"
    if peer is None:
        return Row(name, f"{ours}; {_NO_PEER}", target)
    factor = peer.seconds / ours.seconds
    return Row(name, f"{ours}; {factor:.1f}× as fast as ccusage's {peer}", target, factor >= wanted)
