"""The --since and --until options that `usage` and `history` share."""

from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

import click

from sidelight.usage.dates import Period, parse_period

F = TypeVar("F", bound=Callable[..., Any])


def period_options(function: F) -> F:
    since = "Start with this local day: 2026-12-25, 2026-11, yesterday, monday, 7d."
    function = click.option("--until", metavar="DATE", help="End with this local day.")(function)
    return click.option("--since", metavar="DATE", help=since)(function)


def period_of(since: str | None, until: str | None) -> Period:
    try:
        return parse_period(since, until, date.today())
    except ValueError as error:
        raise click.UsageError(str(error)) from error
