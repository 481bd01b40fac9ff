"""The shipped boards, with the user's own boards.toml laid over them."""

import re
import tomllib
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from sidelight.boards.schema import VERSION, Backlight, Board, Button, Buttons, Display, Kind, Touch
from sidelight.boards.wiring import SMALLEST_SIDE, faults
from sidelight.errors import UserError
from sidelight.paths import settings_dir
from sidelight.settings.check import Key, check_lines, checked, dotted, member, unwrapped

Table = dict[str, Any]

_LARGEST_KB = 256
_DEEPEST = 10
_TOO_DEEP = f"Its tables or lists are nested more than {_DEEPEST} deep."
_MOST_BOARDS = 200
_NOT_INHERITED = ("name", "status", "notes")


def user_boards_path() -> Path:
    return settings_dir() / "boards.toml"


def load_boards() -> dict[str, Board]:
    """Every board by its id. UserError names the key and the cause of a fault."""
    tables, boards = _shipped()
    return boards | _load(user_boards_path(), dict(tables))


def shipped_boards() -> dict[str, Board]:
    return dict(_shipped()[1])


def find_board(board_id: str) -> Board:
    boards = load_boards()
    wanted = board_id.strip().lower()
    if wanted in boards:
        return boards[wanted]
    close = get_close_matches(wanted, boards, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    raise UserError(f"There is no board {board_id!r}.{hint} `sidelight boards` lists them.")


def any_size_board(width: int, height: int, kind: Kind = "lcd", round: bool = False) -> Board:
    """A board that nobody sells, for the simulator: its chip has as much memory as its glass."""
    least, most = SMALLEST_SIDE[kind], 64 if kind == "matrix" else 1024
    if not (least <= width <= most and least <= height <= most):
        raise UserError(f"Each side of a simulated {kind} must be from {least} to {most} pixels.")
    if kind == "epaper" and width % 8:
        raise UserError("The width of e-paper must be a multiple of 8.")
    bus: Table = {"width": width, "height": height, "sck": 12, "mosi": 11, "cs": 10, "dc": 9}
    displays = {
        "lcd": Display(chip="st7789", mhz=40, reset=8, memory=(width, height), **bus),
        "epaper": Display(chip="uc8179", mhz=10, reset=8, busy=7, **bus),
        "matrix": Display(chip="ws2812", width=width, height=height, data=11),
    }
    return Board(
        id=f"{kind}-{width}x{height}" + ("-round" if round else ""),
        name=f"Any {width} x {height} {kind}",
        mcu="esp32s3",
        build="ESP32_GENERIC_S3",
        display=displays[kind],
        dpi={"lcd": 160, "epaper": 125, "matrix": 5}[kind],
        round=round,
        backlight=Backlight(pin=6) if kind == "lcd" else None,
        touch=Touch(chip="ft6336", sda=4, scl=5) if kind == "lcd" else None,
        buttons=Buttons(next=Button(pin=1), select=Button(pin=2), back=Button(pin=3)),
        buzzer=13,
        status="simulated",
    )


@cache
def _shipped() -> tuple[dict[str, Table], dict[str, Board]]:
    package = Path(__file__).parent.parent
    installed = package / "boards.toml"
    tables: dict[str, Table] = {}
    path = installed if installed.exists() else package.parent.parent / "boards.toml"
    return tables, _load(path, tables)


def _load(path: Path, tables: dict[str, Table]) -> dict[str, Board]:
    """The boards in one file. `tables` holds those that they may build on, and gains them."""
    boards = {}
    try:
        for name, changes in _read(path).items():
            board_id = name.lower()
            if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,39}", board_id):
                raise UserError(
                    f"The id in {dotted(('boards', name))} must be at most 40 letters, digits, "
                    "dots and dashes."
                )
            if board_id in boards:
                raise UserError(f"boards.{name} is there twice, in different letter case.")
            tables[board_id] = _completed(board_id, changes, tables)
            boards[board_id] = _board(board_id, tables[board_id])
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    return boards


def _read(path: Path) -> Table:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_KB * 1024 + 1)
        if len(content) > _LARGEST_KB * 1024:
            raise UserError(f"It is over {_LARGEST_KB} KB, too large to be a list of boards.")
        document = _parsed(content.decode("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise UserError(f"Cannot read it: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UserError("It is not UTF-8 text. Save it again as UTF-8.") from error
    except RecursionError as error:
        raise UserError(_TOO_DEEP) from error
    except ValueError as error:
        raise UserError(f"It is not valid TOML: {error}.") from error
    version, boards = document.pop("version", VERSION), document.pop("boards", {})
    if checked(version, int, ("version",)) != VERSION:
        fix = "Upgrade Sidelight" if version > VERSION else f"Set version = {VERSION}"
        raise UserError(f"It is version {version}; this Sidelight reads version {VERSION}. {fix}.")
    if document or not isinstance(boards, dict):
        stray = dotted((next(iter(document), "boards"),))
        raise UserError(f"{stray} is out of place. Each board goes under [boards.ID].")
    if len(boards) > _MOST_BOARDS:
        raise UserError(f"It has {len(boards)} boards, and the limit is {_MOST_BOARDS}.")
    return boards


def _parsed(text: str) -> Table:
    check_lines(text)
    document = tomllib.loads(text)
    if _deeper_than(_DEEPEST, document):
        raise UserError(_TOO_DEEP)
    return document


def _deeper_than(levels: int, value: object) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(levels - 1, each) for each in inner)


def _completed(board_id: str, changes: object, tables: dict[str, Table]) -> Table:
    """`changes` laid over the board that they say they are like, or else over the same id."""
    key = dotted(("boards", board_id))
    if not isinstance(changes, dict):
        raise UserError(f"{key} must be a table.")
    base = tables.get(board_id, {})
    if "like" in changes:
        like = str(changes.pop("like")).strip().lower()
        if like not in tables:
            raise UserError(f"{key}.like is {like!r}, which is no shipped or earlier board.")
        base = {name: value for name, value in tables[like].items() if name not in _NOT_INHERITED}
    return {"name": board_id} | _merged(base, changes)


def _merged(base: Table, changes: Table) -> Table:
    merged = base | changes
    for name, value in changes.items():
        if isinstance(value, dict) and isinstance(base.get(name), dict):
            merged[name] = _merged(base[name], value)
    return merged


def _board(board_id: str, table: Table) -> Board:
    key = ("boards", board_id)
    board: Board = _struct(table | {"id": board_id}, Board, key)
    for name, cause in faults(board):
        raise UserError(f"{dotted(key)}.{name} {cause}.")
    return board


def _struct(table: object, kind: Any, key: Key) -> Any:
    if not isinstance(table, dict):
        raise UserError(f"{dotted(key)} must be a table.")
    values = {}
    for name, value in table.items():
        declared = member(kind, (*key, name))
        plain = unwrapped(declared)[0]
        if value is False and plain is not bool:
            continue  # TOML has no null, so false takes away what was inherited
        if isinstance(plain, msgspec.StructMeta):
            values[name] = _struct(value, plain, (*key, name))
        else:
            values[name] = checked(value, declared, (*key, name))
    for field in msgspec.structs.fields(kind):
        if field.required and field.name not in values:
            raise UserError(f"{dotted((*key, field.name))} is missing.")
    return kind(**values)
