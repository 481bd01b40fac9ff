"""sidelight boards"""

import json
from typing import Any

import click
import msgspec

from sidelight.boards.catalogue import load_boards
from sidelight.boards.listing import board_table
from sidelight.boards.schema import Board


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print every fact, pins included, as JSON.")
def command(as_json: bool) -> None:
    """List the boards: the shipped ones, and any in your own boards.toml."""
    boards = load_boards().values()
    if as_json:
        click.echo(json.dumps([_facts(board) for board in boards], indent=2))
    else:
        click.echo(board_table(boards))


def _facts(board: Board) -> dict[str, Any]:
    outline = {"id": board.id, "width": board.width, "height": board.height, "kind": board.kind}
    return {**outline, **msgspec.to_builtins(board)}
