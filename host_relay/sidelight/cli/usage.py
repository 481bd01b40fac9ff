"""sidelight usage"""

import gc
import json
from contextlib import closing, suppress
from typing import get_args

import click

from sidelight.cli.periods import period_of, period_options
from sidelight.history.responses import ResponseKeeper
from sidelight.history.store import damage_notes
from sidelight.settings.schema import Settings
from sidelight.settings.store import load_settings
from sidelight.usage.dates import Period
from sidelight.usage.public import Cut, joined_report, usage_json
from sidelight.usage.report import read_report
from sidelight.usage.summary import Report

_MOST_FILES_NAMED = 5


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@period_options
@click.option(
    "--by",
    type=click.Choice(get_args(Cut), case_sensitive=False),
    default="day",
    help="What the first table is cut by.",
)
@click.option("--local", is_flag=True, help="Leave out other machines.")
def command(as_json: bool, since: str | None, until: str | None, by: Cut, local: bool) -> None:
    """Print tokens and cost at list prices, by day, model and project."""
    settings, period = load_settings(), period_of(since, until)
    keeper = ResponseKeeper()
    keep = keeper.keep if settings.history.enabled else None
    gc.disable()  # reading makes millions of objects, and no cycles
    try:
        report = read_report(settings, period, keep, by_session=by == "session")
    finally:
        gc.enable()
    machines = [name for name, remote in settings.remotes.items() if remote.count_usage]
    missing: list[str] = []
    if machines and not local:
        report, missing = _with_machines(report, machines, period, by)
    if as_json:
        click.echo(json.dumps({**usage_json(report, by), "missing_machines": missing}, indent=2))
    elif report.days:
        from sidelight.frontends.terminal.usage import show_usage

        show_usage(report, by)
    elif report.skipped_files or report.unread_files or missing:
        click.echo(f"Nothing was counted{period}, but not everything could be read.")
    else:
        click.echo(f"No usage{period}." if any(period) else "No usage in the clients' files.")
    if not as_json:
        _show_limits(settings)
    _name_the_gaps(report, missing)
    for problem in keeper.problems + damage_notes():
        click.echo(problem, err=True)


def _show_limits(settings: Settings) -> None:
    from sidelight.cli.limits import known_limits

    if limits := known_limits(settings):
        from sidelight.frontends.terminal.limits import show_limits

        show_limits(limits)


def _name_the_gaps(report: Report, missing: list[str]) -> None:
    if missing:
        click.echo(f"Left out, as no relay could ask it: {', '.join(missing)}.", err=True)
    for file, reason in report.unread_files.items():
        cause = reason.rstrip(".") if reason.isprintable() else repr(reason)
        click.echo(f"Cannot read {file!r} ({cause}), so its tokens may be missing.", err=True)
    skipped = list(report.skipped_files.items())
    for file, count in skipped[:_MOST_FILES_NAMED]:
        click.echo(f"Skipped {count:,} unreadable line{'s' * (count > 1)} in {file!r}.", err=True)
    if skipped[_MOST_FILES_NAMED:]:
        click.echo(f"`--json` lists all {len(skipped):,} files with skipped lines.", err=True)


def _with_machines(
    report: Report, machines: list[str], period: Period, by: Cut
) -> tuple[Report, list[str]]:
    """Also returns those that could not be asked."""
    from sidelight.api.client import RelayGone, find_relay

    others: dict[str, object] = {}
    if relay := find_relay():
        query = f"since={period.first or ''}&until={period.last or ''}&by={by}"
        stream = relay.stream(f"/v1/remotes/usage?{query}")
        with suppress(RelayGone), closing(stream):
            others = next((reply for reply in stream if reply is not None), {})
    missing: list[str] = []
    for name in machines:
        joined = joined_report(report, name, others.get(name), period)
        report, missing = (joined, missing) if joined else (report, [*missing, name])
    return report, missing
