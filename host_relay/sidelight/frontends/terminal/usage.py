"""The usage report as public JSON and as tables."""

from collections.abc import Mapping

from sidelight.api.spend import cost_json, tokens_json
from sidelight.content import words
from sidelight.content.text import cut
from sidelight.fleet.model import Spend
from sidelight.frontends.terminal.lines import Line, span, table
from sidelight.usage.summary import Report

VERSION = 1
_COLUMNS = ("Input", "Output", "Cache read", "Cache write", "Cost")
_NAME_COLUMNS = 32


def usage_json(report: Report) -> dict[str, object]:
    def entry(spend: Spend) -> dict[str, object]:
        return {**tokens_json(spend.tokens), **cost_json(spend)}

    return {
        "version": VERSION,
        "totals": entry(report.totals),
        "models": {model: entry(spend) for model, spend in report.models.items()},
        "days": {day.isoformat(): entry(spend) for day, spend in report.days.items()},
        "projects": {project: entry(spend) for project, spend in report.projects.items()},
        "skipped_lines": report.skipped_lines,
        "unread_files": report.unread_files,
    }


def usage_lines(report: Report) -> list[Line]:
    days = {day.isoformat(): spend for day, spend in report.days.items()}
    rows = [
        *_section("Day", days),
        *_section("Model", report.models),
        *_section("Project", report.projects),
        _row("Total", report.totals, "bold"),
    ]
    notes = ["Cost is at list prices, whatever your plan charges."]
    if unpriced := [model for model, spend in report.models.items() if spend.unpriced_tokens]:
        notes.append(f"No price for {', '.join(unpriced)}. Add one under [prices] in the settings.")
    if report.skipped_lines:
        notes.append(f"Skipped {words.count(report.skipped_lines, 'unreadable line')}.")
    lines = table(rows, right=range(1, len(_COLUMNS) + 1))
    return [*lines, [], *([span(note, "dim", "")] for note in notes)]


def _section(heading: str, spends: Mapping[str, Spend]) -> list[Line]:
    return [
        [span(heading, "bold", ""), *(span(name, "bold") for name in _COLUMNS)],
        *(_row(name, spend) for name, spend in spends.items()),
        [span("", "", ""), *(span("") for _ in _COLUMNS)],
    ]


def _row(name: str, spend: Spend, style: str = "") -> Line:
    cells = [*map(words.tokens, tokens_json(spend.tokens).values()), words.money(spend)]
    return [span(cut(name, _NAME_COLUMNS), style, ""), *(span(cell, style) for cell in cells)]
