"""Usage limits and their pace, as a table."""

import time

from sidelight.content import words
from sidelight.content.snapshot import Snapshot
from sidelight.content.usage import limit_gauges
from sidelight.fleet.model import Limit
from sidelight.frontends.terminal import tables
from sidelight.frontends.terminal.tables import text


def show_limits(limits: list[Limit]) -> None:
    now = time.time()
    table = tables.table(
        tables.name_column("Limit"),
        tables.number_column("Used"),
        *map(tables.name_column, ("", "")),
    )
    for gauge in limit_gauges(Snapshot(now=now, sessions={}, limits=limits)):
        pace = words.join(gauge.pace, words.reading_age(now - gauge.read_at))
        style = "yellow" if gauge.tint or gauge.runs_out else ""
        table.add_row(
            text(gauge.name),
            text(f"{gauge.percent}%", style),
            tables.bar(gauge.percent, 100, columns=10),
            text(pace, style),
        )
    if table.rows:
        tables.show("", table)
