"""What the demo's sessions do, round after round."""

import heapq
from collections.abc import Callable, Iterator
from typing import TypeVar

from sidelight_sim.demo.actors import Actor, Claude, Codex, Cue

A = TypeVar("A", bound=Actor)

_OPUS, _SONNET = "claude-opus-5-6", "claude-sonnet-5-6"
_OLD_TOTAL = "def total(items):\n    return sum(i.price for i in items)"
_NEW_TOTAL = "def total(items):\n    return sum(i.price * i.quantity for i in items)"
_PAST_DAYS = (14, 60, 85, 48, 70, 30)  # responses on each, oldest first


def script(now: float) -> Iterator[Cue]:
    """Endless, in time order. It starts in the past, so that the first picture is already busy."""
    return heapq.merge(
        _past_week(now),
        _forever(Claude("shop-api", _OPUS, now - 24), _fix_the_cart),
        _forever(Codex("blog", "gpt-6.2-sol", now - 150), _add_a_feed),
        _forever(Claude("infra", _OPUS, now - 20), _review),
        _forever(Claude("docs-site", _SONNET, now - 45), _mend_links),
    )


def _forever(actor: A, play: Callable[[A], None]) -> Iterator[Cue]:
    while True:
        play(actor)
        yield from actor.cues
        actor.cues.clear()


def _past_week(now: float) -> Iterator[Cue]:
    for day, responses in enumerate(_PAST_DAYS):
        claude = Claude("shop-api", _SONNET if day % 3 else _OPUS, now - (6 - day) * 86_400)
        claude.prompt("Tidy the order model")
        for _ in range(responses):
            claude.use("Read", 1, file_path="src/orders.py")
        claude.finish("Tidied.")
        yield from claude.cues


def _fix_the_cart(claude: Claude) -> None:
    claude.prompt("The cart total ignores quantity. Fix it and migrate the orders.")
    claude.use("Read", 3, _OLD_TOTAL, file_path="src/cart.py")
    claude.use("Bash", 7, "FAILED test_total - 5 != 10", command="pytest -q")
    claude.use("Edit", 4, file_path="src/cart.py", old_string=_OLD_TOTAL, new_string=_NEW_TOTAL)
    claude.use("Bash", 8, "42 passed", command="pytest -q")
    claude.limits(62, 31)
    claude.ask("Bash", 20, "Applied 1 migration", command="npm run migrate")
    claude.use("Bash", 15, "42 passed", command="pytest -q")
    claude.finish("Totals now respect quantity.")
    claude.wait(70)


def _add_a_feed(codex: Codex) -> None:
    codex.prompt("Add an RSS feed for tags")
    codex.run("rg feed src", 12, "src/feed.ts")
    codex.run("npm run build", 45, "Built in 41 s")
    codex.finish("Each tag now has a feed.")
    codex.wait(40)


def _review(claude: Claude) -> None:
    claude.prompt("Review the Terraform modules before the release")
    steps = ("Survey the modules", "Review each one", "Write the report")
    for done in range(len(steps)):
        states = [*["completed"] * done, "in_progress", "pending", "pending"]
        todos = [{"content": step, "status": states[index]} for index, step in enumerate(steps)]
        claude.use("TodoWrite", 0, todos=todos)
        (_survey, _run_workflow, _report)[done](claude)
    claude.finish("Two modules need changes before the release.")
    claude.wait(45)


def _survey(claude: Claude) -> None:
    kinds = {"network": "Explore", "storage": "Explore", "secrets": "reviewer"}
    agents = {name: claude.spawn(kind, f"Survey {name}") for name, kind in kinds.items()}
    for file in ("main", "variables", "outputs", "iam", "backend", "alarms", "dns"):
        for name, agent in agents.items():
            claude.use("Read", 2, "…", agent, file_path=f"{name}/{file}.tf")
    for name, agent in agents.items():
        claude.wait(3)
        claude.finish(f"The {name} module has 7 files.", agent)


def _run_workflow(claude: Claude) -> None:
    run, task = f"wf_{claude.new_id()[:8]}", claude.new_id()[:8]
    call = claude.start("Workflow", name="review")
    claude.end(call, "Launched.", runId=run, taskId=task, workflowName="review")
    for phase, size in (("Scan", 6), ("Review", 4), ("Verify", 2)):
        labels = [f"{phase} part {number + 1}" for number in range(size)]
        agents = [claude.spawn("workflow-subagent", label, run) for label in labels]
        for agent, label in zip(agents, labels, strict=True):
            claude.journal(run, "started", agent, label=label, phase=phase)
        for agent in agents:
            claude.use("Grep", 4, "3 matches", agent, pattern="0.0.0.0/0")
            claude.finish("One rule is too wide.", agent)
            claude.journal(run, "result", agent)
    claude.notify(task)


def _report(claude: Claude) -> None:
    claude.consult_advisor(8)
    claude.use("Write", 6, file_path="REVIEW.md", content="# Review\n\nNarrow two ingress rules.")


def _mend_links(claude: Claude) -> None:
    claude.prompt("Fix the broken links")
    claude.use("Bash", 15, "4 broken links", command="npm run check-links")
    claude.use("Edit", 5, file_path="docs/start.md", old_string="(/setup)", new_string="(/install)")
    claude.finish("Fixed the 4 broken links.")
    claude.wait(85)
    claude.prompt("Now translate the start page")
    claude.use("Read", 9, "# Start", file_path="docs/start.md")
    claude.fail("API Error: Overloaded (529)")
    claude.wait(30)
