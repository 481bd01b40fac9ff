"""Choose the chip models for a board."""

from sidelight.boards.schema import Board
from sidelight_sim.chips.facts import Facts
from sidelight_sim.chips.lcd import Lcd
from sidelight_sim.chips.matrix import Matrix
from sidelight_sim.chips.paper import Paper
from sidelight_sim.chips.power import AXP_KINDS, Axp, Sy6970
from sidelight_sim.chips.ssd16xx import Ssd1677, Ssd1680
from sidelight_sim.chips.touch import CAPACITIVE, Capacitive, Gt911, Xpt2046
from sidelight_sim.chips.uc8179 import Uc8179


def display_chip(facts: Facts, complaints: list[str]) -> Lcd | Paper | Matrix:
    panel = facts.panel
    match facts.controller:
        case "ws2812":
            return Matrix(panel, facts.snake, complaints)
        case "uc8179":
            return Uc8179(panel, complaints)
        case "ssd1677":
            return Ssd1677(panel, complaints)
        case "ssd1680":
            return Ssd1680(panel, complaints, facts.stores_partial_waveform)
    return Lcd(facts.controller, panel, complaints, facts.memory)


def touch_chip(board: Board, facts: Facts, complaints: list[str]) -> Xpt2046 | Capacitive | None:
    if board.touch is None:
        return None
    if board.touch.chip == "xpt2046":
        return Xpt2046(complaints)
    chip = CAPACITIVE[board.touch.chip](complaints)
    if isinstance(chip, Gt911):
        chip.span = facts.panel.size
    return chip


def power_chip(board: Board, axp_kind: str, complaints: list[str]) -> Axp | Sy6970 | None:
    if board.power is None:
        return None
    return AXP_KINDS[axp_kind](complaints) if board.power.chip == "axp" else Sy6970(complaints)


def wired_pins(board: Board) -> set[int]:
    """Every pin that has a use other than a bus's data from a chip."""
    display = board.display
    pins = [display.sck, display.mosi, display.cs, display.dc, display.reset, display.busy]
    pins += [display.data, board.buzzer, *board.hold_high, *board.hold_low]
    pins += [button.pin for button in board.buttons.by_role().values()]
    if touch := board.touch:
        pins += [touch.sck, touch.mosi, touch.cs, touch.sda, touch.scl, touch.reset, touch.irq]
    if board.power:
        pins += [board.power.sda, board.power.scl]
    if board.backlight:
        pins.append(board.backlight.pin)
    if board.led:
        pins += board.led.pins
    if board.battery:
        pins += [board.battery.pin, board.battery.enable]
    return {pin for pin in pins if pin is not None}
