"""Boards as a table for the terminal."""

from collections.abc import Iterable

from sidelight.boards.schema import Board

_KINDS = {"lcd": "LCD", "epaper": "e-paper", "matrix": "LEDs"}


def board_table(boards: Iterable[Board]) -> str:
    rows = [("ID", "SCREEN", "INPUT", "STATUS", "NAME")]
    rows += [(each.id, _screen(each), _input(each), each.status, each.name) for each in boards]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _screen(board: Board) -> str:
    return f"{board.width}x{board.height} {'round' if board.round else _KINDS[board.kind]}"


def _input(board: Board) -> str:
    count = len(board.buttons.by_role())
    if board.touch:
        return "touch"
    return ("none", "1 button")[count] if count < 2 else f"{count} buttons"
