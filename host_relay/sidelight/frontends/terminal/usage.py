"""The usage report as tables."""

from collections.abc import Mapping

from rich.console import RenderableType
from rich.table import Table

from sidelight.content import words
from sidelight.fleet.model import Spend
from sidelight.frontends.terminal import tables
from sidelight.frontends.terminal.tables import name_cell, text
from sidelight.usage.public import Cut, cut_by
from sidelight.usage.summary import Report

_HEADINGS = ("Input", "Output", "Cache read", "Cache write", "Cost")
_NAME_COLUMNS = 56
_NUMBER_COLUMNS = 54  # with the gaps between them
_BAR_COLUMNS = range(6, 21)


def show_usage(report: Report, by: Cut) -> None:
    first = cut_by(report, by)
    if by == "session":
        first = {f"{report.session_projects.get(id, '')} {id}": s for id, s in first.items()}
    sections = {
        "Week of" if by == "week" else by.capitalize(): first,
        "Model": report.models,
        "Project": report.projects,
    }
    notes = ["Cost is at list prices, whatever your plan charges."]
    if unpriced := [model for model, spend in report.models.items() if spend.unpriced_tokens]:
        notes.append(f"No price for {', '.join(unpriced)}. Add one under [prices] in the settings.")
    tables.show(_table(sections, report.totals), "", *(text(note, "dim") for note in notes))


def _table(sections: Mapping[str, Mapping[str, Spend]], totals: Spend) -> Table:
    longest = max(text(name).cell_len for spends in sections.values() for name in spends)
    spare = tables.width() - _NUMBER_COLUMNS - min(longest, _NAME_COLUMNS)
    bar_columns = min(spare, _BAR_COLUMNS[-1]) if spare >= _BAR_COLUMNS[0] else 0
    table = tables.table(
        tables.name_column("", _NAME_COLUMNS), *(tables.number_column("") for _ in _HEADINGS)
    )
    table.show_header = False
    for heading, spends in sections.items():
        table.add_row(heading, *_HEADINGS, style="bold")
        most = max(spend.priced_usd for spend in spends.values())
        for name, spend in spends.items():
            cells = _cells(name, spend)
            if bar_columns and len(spends) > 1:
                cells.append(tables.bar(spend.priced_usd, most, columns=bar_columns))
            table.add_row(*cells)
        table.add_row()
    table.add_row(*_cells("Total", totals), style="bold")
    return table


def _cells(name: str, spend: Spend) -> list[RenderableType]:
    tokens = spend.tokens
    counts = tokens.input, tokens.output, tokens.cache_read, tokens.cache_write
    return [name_cell(name), *map(words.tokens, counts), text(words.money(spend))]
