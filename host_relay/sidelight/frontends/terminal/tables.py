"""Tables with bars, for `usage` and `history`. Cells are plain text, never markup."""

import sys

from rich.bar import Bar
from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from sidelight.content.text import clean

_BAR_COLUMNS = 20
_PIPED_COLUMNS = 160


def text(words: str, style: str = "") -> Text:
    return Text(clean(words), style)


def name_column(heading: str, most: int | None = None) -> Column:
    """The one that is cut short in a narrow terminal."""
    return Column(heading, max_width=most, overflow="ellipsis")


def name_cell(words: str, style: str = "") -> Text:
    return Text(clean(words), style, no_wrap=True, overflow="ellipsis")


def word_column(heading: str) -> Column:
    return Column(heading, no_wrap=True)


def number_column(heading: str) -> Column:
    return Column(heading, justify="right", no_wrap=True)


def table(*columns: Column) -> Table:
    return Table(*columns, box=None, pad_edge=False, header_style="bold")


def bar(end: float, most: float, begin: float = 0.0, columns: int = _BAR_COLUMNS) -> Bar:
    return Bar(most or 1, begin, end, width=columns, color="blue")


def width() -> int:
    return Console().width if sys.stdout.isatty() else _PIPED_COLUMNS


def show(*parts: RenderableType) -> None:
    console = Console(width=width(), highlight=False, markup=False, emoji=False)
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, Text))
