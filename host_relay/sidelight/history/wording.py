"""A task's outcome and a comparison's result in words, the same for every front end."""

from sidelight.fleet.model import Ending
from sidelight.history.model import Comparison, LeftOut, Task

ENDINGS: dict[Ending | str, str] = {
    "stop": "finished",
    "interrupt": "interrupted",
    "error": "API error",
    "refusal": "refused",
    "next_prompt": "overtaken by the next prompt",
    "exit": "cut off by an exit",
    "recovered": "ending lost",
    "running": "running",
}
_LEFT_OUT: dict[LeftOut, str] = {
    "unknown_outcome": "with no known outcome",
    "mixed_models": "with several models",
    "api_error": "with an API error",
}


def outcome(task: Task) -> str:
    """Such as "committed, tests passed". Empty if nothing is known."""
    is_usual = task.ending in ("stop", "next_prompt")
    facts = (
        task.mark and f"marked {task.mark}",
        task.committed and "committed",
        task.tests and f"tests {task.tests}",
        not is_usual and ENDINGS[task.ending or "running"],
    )
    return ", ".join(fact for fact in facts if isinstance(fact, str))


def recommendation(comparison: Comparison) -> str:
    return {
        "best": f"{comparison.recommended} succeeds most often.",
        "cheapest_as_good": f"{comparison.recommended} is about as good, and costs less.",
        "not_enough_evidence": "Not enough evidence to recommend one.",
    }[comparison.reason]


def left_out(comparison: Comparison) -> str:
    counts = [f"{count:,} {_LEFT_OUT[reason]}" for reason, count in comparison.left_out.items()]
    return f"Left out: {', '.join(counts)}." if counts else ""


def agreement(agreed: int, count: int) -> str:
    if not count:
        return "Verdicts are model-labelled. Mark some of these tasks to see how far you agree."
    return f"Verdicts are model-labelled, and agree with {agreed:,} of your {count:,} marks."
