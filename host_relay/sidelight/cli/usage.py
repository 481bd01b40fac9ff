"""sidelight usage"""

import json
from contextlib import closing, suppress
from datetime import date

import click

from sidelight.frontends.terminal.lines import echo
from sidelight.frontends.terminal.usage import usage_json, usage_lines
from sidelight.settings.store import load_settings
from sidelight.usage.report import read_report
from sidelight.usage.summary import Report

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
@click.option("--local", is_flag=True, help="Leave out other machines.")
def command(as_json: bool, since: date | None, local: bool) -> None:
    """Print tokens and cost at list prices, by day, model and project."""
    settings = load_settings()
    report = read_report(settings, since)
    machines = [name for name, each in settings.remotes.items() if each.count_usage and not local]
    report, missing = _with_machines(report, machines, since) if machines else (report, [])
    if missing:
        click.echo(f"Left out, as no relay is connected to it: {', '.join(missing)}.", err=True)
    for file in report.unread_files:
        click.echo(f"Cannot read {file!r}, so its tokens may be missing.", err=True)
    if as_json:
        click.echo(json.dumps({**usage_json(report), "missing_machines": missing}, indent=2))
    elif report.days:
        echo(usage_lines(report))
    else:
        click.echo(f"No usage since {since}." if since else "No usage in the clients' files.")


def _with_machines(
    report: Report, machines: list[str], since: date | None
) -> tuple[Report, list[str]]:
    """Also returns those that could not be asked."""
    from sidelight.api.client import RelayGone, find_relay
    from sidelight.remote.totals import joined_report

    others: dict[str, object] = {}
    if relay := find_relay():
        stream = relay.stream(f"/v1/remotes/usage?since={since or ''}")
        with suppress(RelayGone), closing(stream):
            others = next((each for each in stream if each is not None), {})
    missing: list[str] = []
    for name in machines:
        joined = joined_report(report, name, others.get(name))
        report, missing = (joined, missing) if joined else (report, [*missing, name])
    return report, missing
