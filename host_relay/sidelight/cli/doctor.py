"""sidelight doctor"""

import json
import sys

import click

from sidelight.errors import UserError
from sidelight.settings.store import load_settings
from sidelight.setup import hooks
from sidelight.setup.doctor import examine
from sidelight.setup.doctor.finding import Finding
from sidelight.setup.terminal import is_attended, printable

_COLOURS = {"ok": "green", "note": None, "warn": "yellow", "fail": "red"}
_INDENT = 23


@click.command()
@click.option("--json", "as_json", is_flag=True, help="For a bug report: no prompts or paths.")
@click.option("--board", is_flag=True, help="Show the test card, and print a bug report's facts.")
@click.option("--port", metavar="SERIAL", help="The port of the board for --board.")
@click.pass_context
def command(ctx: click.Context, as_json: bool, board: bool, port: str | None) -> None:
    """Check each step from client to display, and give the fix. Exits 1 if a check fails."""
    if port and not board:
        ctx.fail("--port goes with --board.")
    if board and as_json:
        ctx.fail("--board has no JSON form.")
    if board:
        from sidelight.setup.flashing.board_report import report_on_board

        ctx.exit(0 if report_on_board(port) else 1)
    findings, facts = examine()
    if as_json:
        public = ("check", "status", "summary", "fix")
        checks = [{key: getattr(finding, key) for key in public} for finding in findings]
        click.echo(json.dumps({**facts, "checks": checks}, indent=2))
    else:
        for finding in findings:
            _show(finding)
        if is_attended() and sys.stdout.isatty():
            _offer_renewal()
    ctx.exit(1 if any(finding.status == "fail" for finding in findings) else 0)


def _offer_renewal() -> None:
    try:
        if due := hooks.due_for_renewal(load_settings()):
            click.echo()
            hooks.renew(due)
    except UserError as error:
        click.echo(f"No hooks were renewed: {error}", err=True)


def _show(finding: Finding) -> None:
    status = click.style(f"{finding.status:<5}", fg=_COLOURS[finding.status], bold=True)
    private = click.style(f"  ({_plain(finding.private)})", dim=True) if finding.private else ""
    click.echo(f"{status} {finding.check:<16} {_plain(finding.summary)}{private}")
    for line in (finding.fix or "").splitlines():
        click.echo(" " * _INDENT + line)


def _plain(text: str) -> str:
    return " ".join(printable(text).splitlines())
