"""Tasks, one task, comparisons and turn endings, for a terminal."""

from collections import Counter
from datetime import datetime
from itertools import groupby

from rich.console import RenderableType
from rich.text import Text

from sidelight.content import words
from sidelight.content.text import clean_lines
from sidelight.frontends.terminal import tables
from sidelight.frontends.terminal.tables import name_cell, text
from sidelight.history import wording
from sidelight.history.material import Diff
from sidelight.history.model import CAVEAT, SUCCESS_RULE, Category, Comparison, Task, TaskDetail
from sidelight.sources.clients import CLIENTS
from sidelight.usage.summary import total

_SHOWN_ID = 7
_MARKS = {True: ("✓", "green"), False: ("✗", "red"), None: ("·", "dim")}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def show_tasks(tasks: list[Task], left_out: int) -> None:
    table = tables.table(
        *map(tables.word_column, ("", "Task", "Time")),
        tables.name_column("Project", 20),
        tables.name_column("Title", 60),
        tables.number_column("Worked"),
        tables.number_column("Cost"),
        tables.name_column("Outcome"),
    )
    days = [list(group) for _, group in groupby(tasks, lambda task: _local(task).date())]
    for day in days:
        heading = name_cell(_local(day[0]).strftime("%a %Y-%m-%d"))
        is_whole = day is not days[-1] or not left_out
        cost = words.money(total(task.spend for task in day)) if is_whole else ""
        table.add_row()
        table.add_row("", "", "", "", heading, "", cost, style="bold")
        for task in day:
            table.add_row(
                text(*_MARKS[task.succeeded]),
                text(task.id[:_SHOWN_ID], "dim"),
                words.clock(_local(task)),
                name_cell(_place(task)),
                name_cell(task.title),
                words.duration(task.worked_seconds),
                words.money(task.spend),
                name_cell(wording.outcome(task), _MARKS[task.succeeded][1]),
            )
    more = f"{words.count(left_out, 'earlier task')} left out: give --limit 0 to see all."
    tables.show(table, *([text(""), text(more, "dim")] if left_out else []))


def show_task(detail: TaskDetail, diff: Diff | None, agreement: tuple[int, int]) -> None:
    task = detail.task
    endings = Counter(wording.ENDINGS[turn.ending or "running"] for turn in detail.turns)
    facts = {
        "Task": words.join(task.id, task.category),
        "Session": words.join(_client(task.client), task.session),
        "Project": words.join(_place(task), task.branch, task.cwd),
        "Started": _local(task).strftime("%a %Y-%m-%d %H:%M"),
        "Time": f"worked {words.duration(task.worked_seconds)}, "
        f"waited for you {words.duration(task.waited_seconds)}",
        "Models": words.join(", ".join(task.models), task.effort),
        "Cost": words.join(
            words.money(task.spend), f"{words.tokens(task.spend.tokens.total)} tokens"
        ),
        "Turns": ", ".join(f"{count} {ending}" for ending, count in endings.items()),
        "Denied": words.count(task.denials, "call") if task.denials else "",
        "Outcome": wording.outcome(task) or "unknown",
        "Commits": " ".join(sha[:10] for sha in task.commits),
    }
    table = tables.table(tables.word_column(""), tables.name_column(""))
    table.show_header = False
    for name, value in facts.items():
        if value:
            table.add_row(text(name, "dim"), text(value))
    parts: list[RenderableType] = [text(task.title, "bold"), "", table]
    if task.verdict:
        verdict = f"{task.judge} says {task.verdict.replace('_', ' ')}: {task.verdict_summary}"
        parts += ["", text(verdict), text(wording.agreement(*agreement), "dim")]
    if detail.files:
        files = tables.table(tables.name_column("File"), *map(tables.number_column, "+-"))
        for file in detail.files:
            files.add_row(
                text(file.path), text(f"{file.added}", "green"), text(f"{file.removed}", "red")
            )
        parts += ["", files]
    tables.show(*parts, *_diff_parts(task, diff))


def show_comparisons(comparisons: dict[Category, Comparison]) -> None:
    parts: list[RenderableType] = []
    for category, comparison in comparisons.items():
        table = tables.table(
            tables.name_column(category.capitalize(), 32),
            *map(tables.number_column, ("Successes", "Median cost", "95% interval")),
            tables.word_column("0%" + "100%".rjust(18)),
        )
        for model, score in comparison.models.items():
            cost = score.median_cost_usd
            table.add_row(
                name_cell(model, "bold" if model == comparison.recommended else ""),
                f"{score.successes:,} of {score.tasks:,}",
                words.UNKNOWN if cost is None else words.dollars(cost),
                f"{words.percent(100 * score.low)} to {words.percent(100 * score.high)}",
                tables.bar(score.high, 1, begin=score.low),
            )
        parts.append(table if comparison.models else text(category.capitalize(), "bold"))
        result = text(wording.recommendation(comparison), "green" if comparison.recommended else "")
        parts += [Text.assemble(result, " ", text(wording.left_out(comparison), "dim")), ""]
    tables.show(*parts, text(SUCCESS_RULE, "dim"), text(CAVEAT, "dim"))


def show_health(endings: dict[str, Counter[str]]) -> None:
    parts: list[RenderableType] = []
    for client, counts in sorted(endings.items()):
        table = tables.table(
            tables.word_column(_client(client)), *map(tables.number_column, ("Turns", "Share", ""))
        )
        for ending, count in counts.most_common():
            share = words.percent(100 * count / counts.total())
            table.add_row(
                wording.ENDINGS[ending], f"{count:,}", share, tables.bar(count, counts.total())
            )
        parts += [table, ""]
    every = sum(endings.values(), Counter[str]())
    turns = words.count(every.total(), "turn")
    tables.show(
        *parts, text(f"An ending had to be recovered for {every['recovered']:,} of {turns}.")
    )


def _diff_parts(task: Task, diff: Diff | None) -> list[RenderableType]:
    if diff is None:
        has_changes = task.files_changed or task.commits
        where = f"is on {task.machine}" if task.machine else "is no longer in git or a transcript"
        return ["", text(f"Its diff {where}.", "dim")] if has_changes else []
    lines = (Text(line, _DIFF_STYLES.get(line[:1], "")) for line in clean_lines(diff.text))
    note = [text("Its edits, as the transcript has them:", "dim")] * (diff.origin == "transcript")
    return ["", *note, Text("\n").join(lines)]


def _local(task: Task) -> datetime:
    return datetime.fromtimestamp(task.started_at)


def _place(task: Task) -> str:
    return "@".join(filter(None, (task.project, task.machine)))


def _client(name: str) -> str:
    return CLIENTS[name].title if name in CLIENTS else "Other client"
