"""sidelight usage"""

import json
from datetime import date

import click

from sidelight.report.terminal import echo
from sidelight.report.usage import usage_json, usage_lines
from sidelight.settings.store import load_settings
from sidelight.usage.report import read_report

_EARLIEST, _LATEST = date(1971, 1, 1), date(2999, 1, 1)  # Windows has no local time beyond these


def _day(ctx: click.Context, param: click.Parameter, text: str | None) -> date | None:
    try:
        day = None if text is None else date.fromisoformat(text.strip())
    except ValueError as error:
        raise click.BadParameter(f"{text!r} is not a date like 2026-12-25.") from error
    return day and min(max(day, _EARLIEST), _LATEST)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--since", metavar="DATE", callback=_day, help="Start with this local day, such as 2026-12-25."
)
def command(as_json: bool, since: date | None) -> None:
    """Print tokens and cost at list prices, by day, model and project."""
    report = read_report(load_settings(), since)
    for file in report.unread_files:
        click.echo(f"Cannot read {file!r}, so its tokens may be missing.", err=True)
    if as_json:
        click.echo(json.dumps(usage_json(report), indent=2))
    elif report.days:
        echo(usage_lines(report))
    else:
        click.echo(f"No usage since {since}." if since else "No usage in the clients' files.")
