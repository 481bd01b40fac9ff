"""The recordings of Claude Code, as steps for a Player."""

import json
from functools import cache

from sidelight.sources.claude.source import ClaudeSource
from sidelight.sources.records import unix_time
from tests.support.replay import CAPTURES, Player, Step, hook_steps, in_order, line_steps

ROOT = CAPTURES / "claude-code"
NAMES = sorted(path.name for path in ROOT.iterdir())


def player(directory, **options):
    return Player(ClaudeSource([directory]), directory, **options)


def expected(name):
    return json.loads((ROOT / name / "expected.json").read_bytes())


def hooks(name, root=ROOT):
    return in_order(hook_steps(root / name / "hooks.jsonl", root / name / "statusline.jsonl"))


@cache
def files(name, root=ROOT):
    home = root / name / "home"
    steps = []
    for path in sorted(home.glob("projects/**/*.jsonl")):
        if path.name != "journal.jsonl":
            steps += line_steps(home, path)
    spans = {}
    for step in steps:
        spans.setdefault(step.file.stem.removeprefix("agent-"), []).append(step.at)
    for path in sorted(home.glob("projects/**/*.meta.json")):
        at = spans[path.name.removeprefix("agent-").partition(".")[0]][0]
        steps.append(Step(at, path.read_bytes(), path.relative_to(home)))
    for path in home.glob("projects/**/journal.jsonl"):
        at = 0.0
        for line in path.read_bytes().splitlines(keepends=True):
            entry = json.loads(line)
            span = spans.get(entry.get("agentId"), [min(map(min, spans.values()))])
            at = max(at, span[0] if entry["type"] == "started" else span[-1])
            steps.append(Step(at, line, path.relative_to(home)))
    for path in home.glob("projects/**/workflows/wf_*.json"):
        at = unix_time(json.loads(path.read_bytes())["timestamp"]) + 0.2
        steps.append(Step(at, path.read_bytes(), path.relative_to(home)))
    return in_order(steps)


def read_at_rest(name, directory, **options):
    """As a relay would find the files just after the recording."""
    play = player(directory, **options)
    for step in files(name):
        play.now = step.at
        play.write(step.file, step.data, "ab")
    return play.scan()
