"""The test card, and the questions that put its picture and its touch right."""

from typing import Any

import click

from sidelight.boards.catalogue import load_boards
from sidelight.boards.schema import Board
from sidelight.errors import UserError
from sidelight.settings.schema import DisplaySettings
from sidelight.setup.flashing import calibration
from sidelight.setup.flashing.card_link import CardLink
from sidelight.setup.flashing.flags import Flags
from sidelight.setup.terminal import agree, choose

LOOKS = ("rotation", "invert", "color_order")

_TURN_FOR_TOP_AT = {"top": 0, "left": 90, "bottom": 180, "right": 270}
_CALIBRATION_TRIES = 3


class TestCard:
    """`looks` holds what was settled, with None for what is left to the board."""

    def __init__(
        self, link: CardLink, board: Board, known: DisplaySettings | None, flags: Flags
    ) -> None:
        self._link, self._board, self._flags = link, board, flags
        self._asking = not flags.yes and (flags.adjust or not known or known.board != board.id)
        self.looks: dict[str, Any] = dict.fromkeys(LOOKS)
        if known and known.board in (board.id, None):
            self.looks = {key: getattr(known, key) for key in LOOKS}
        for key in LOOKS:
            if getattr(flags, key) is not None:
                self.looks[key] = getattr(flags, key)
        link.show(self.looks)

    def is_legible(self) -> bool:
        question = "Does a test card fill the screen, with text that is not mirrored?"
        return not self._asking or agree(f"{question} (Any colors, any way up.)", True, "--yes")

    def adjust(self) -> None:
        flags, board = self._flags, self._board
        if self._asking and board.kind == "lcd":
            if flags.invert is None and not self._confirm("Is it white on black?", "invert"):
                self._change("invert", not self._current("invert"))
            if flags.color_order is None and not self._confirm(
                "Is the box marked Red red?", "color_order"
            ):
                self._change(
                    "color_order", "rgb" if self._current("color_order") == "bgr" else "bgr"
                )
        if self._asking and flags.rotation is None:
            self._turn()
        resistive = board.touch is not None and board.touch.chip == "xpt2046"
        if resistive and self._wants_calibration():
            self._calibrate()
        elif flags.calibrate:
            click.echo("This board has no resistive touch, so it needs no calibration.")

    def _confirm(self, question: str, key: str) -> bool:
        return agree(question, True, f"--yes or --{key.replace('_', '-')}")

    def _current(self, key: str) -> Any:
        usual = getattr(self._board if key == "rotation" else self._board.display, key)
        return usual if self.looks[key] is None else self.looks[key]

    def _change(self, key: str, value: object) -> None:
        self.looks[key] = value
        self._link.show(self.looks)

    def _turn(self) -> None:
        question = "Stand the board as it will stay. Which edge does the arrow point to"
        edge = choose(question, list(_TURN_FOR_TOP_AT), "top", "--yes or --rotation")
        if turn := _TURN_FOR_TOP_AT[edge]:
            self._change("rotation", (self._current("rotation") + turn) % 360)

    def _wants_calibration(self) -> bool:
        if self._flags.calibrate is not None:
            return self._flags.calibrate
        return self._asking and agree("Calibrate the touch screen?", True, "--no-calibrate")

    def _calibrate(self) -> None:
        rotation = self._current("rotation")
        click.echo("Press the middle of each cross with a stylus or a fingernail, and let go.")
        for _ in range(_CALIBRATION_TRIES):
            readings = self._touch_crosses(rotation)
            if readings is None:
                break
            if found := calibration.fit(self._board, rotation, readings):
                self._link.show({**self.looks, "calibration": found})
                click.echo("Touch is calibrated.")
                return
            click.echo("Those touches do not fit the crosses.")
        self._link.show(self.looks)
        click.echo("Touch stays as it was. `sidelight flash --calibrate` tries again.")

    def _touch_crosses(self, rotation: int) -> dict[calibration.Point, calibration.Point] | None:
        readings = {}
        for cross in calibration.crosses(*self._board.size(rotation)):
            self._link.show(self.looks, cross)
            if (reading := self._link.touch()) is None:
                return None
            readings[cross] = reading
        return readings


def next_variant(tried: list[Board]) -> Board:
    """A board of the same family with a display chip that has not been tried."""
    family, chips = tried[0].family, {board.display.chip for board in tried}
    for board in load_boards().values():
        if family and board.family == family and board.display.chip not in chips:
            return board
    raise UserError(
        f"Then this is not {' or '.join(board.id for board in tried)}, or its wiring differs. "
        "Run the command again with another --board; `sidelight boards` lists them."
    )
