"""Everything on a board outside the processor, as the user sees and handles it.

It owns no process, window or clock: `now` is simulated seconds, and never goes back.
"""

from collections.abc import Sequence

from PIL import Image, ImageDraw

from sidelight.boards.schema import Board, Role
from sidelight_sim.chips.base import Point, Size
from sidelight_sim.chips.lcd import Lcd
from sidelight_sim.chips.matrix import Matrix
from sidelight_sim.chips.panel import as_held, on_panel
from sidelight_sim.chips.paper import Paper, Refresh
from sidelight_sim.chips.wires import Wires


class Circuit(Wires):
    def __init__(self, board: Board, axp_kind: str = "axp192") -> None:
        super().__init__(board, axp_kind)
        self.rotation: int = board.rotation  # in degrees: how the user holds the board

    @property
    def size(self) -> Size:
        width, height = self._facts.panel.size
        return (height, width) if self.rotation % 180 else (width, height)

    def picture(self, now: float, ghosts: bool = False) -> Image.Image:
        """The panel at full brightness. `ghosts` adds e-paper's traces and its flashing."""
        if isinstance(self._display, Paper):
            image = self._display.picture(now, ghosts)
        elif self.brightness and self._panel_powered:
            image = self._display.picture()
        else:
            return Image.new("RGB", self.size)
        if self.board.round:
            outside = Image.new("1", image.size, 255)
            ImageDraw.Draw(outside).ellipse((0, 0, image.width - 1, image.height - 1), fill=0)
            image.paste((0, 0, 0), mask=outside)
        return as_held(image, self.rotation // 90)

    @property
    def brightness(self) -> float:
        """From 0 to 1."""
        return self._display.brightness if isinstance(self._display, Matrix) else self._light

    @property
    def revision(self) -> int:
        return self._display.revision + self._changes

    def busy(self, now: float) -> bool:
        """Whether e-paper is in the middle of a refresh."""
        return isinstance(self._display, Paper) and self._display.refreshing(now)

    def touch(self, point: Point | None) -> None:
        if self._touch is not None:
            panel = self._facts.panel
            place = point and on_panel(point, panel.size, self.rotation // 90)
            self._touch.set_finger(place and self._facts.axes.reading(place, panel))

    @property
    def buttons(self) -> list[Role]:
        return list(self._buttons)

    def press(self, role: Role, down: bool) -> None:
        if down:
            self._pressed.add(role)
        else:
            self._pressed.discard(role)

    def supply(self, usb: bool) -> None:
        """Whether a power chip finds a USB supply, or only the battery."""
        if self._power:
            self._power.on_usb = usb

    @property
    def led(self) -> tuple[int, int, int]:
        led = self.board.led
        levels = [round(255 * self._lit(pin, led.active_low)) for pin in led.pins] if led else [0]
        red, green, blue = (levels * 3)[:3]
        return red, green, blue

    @property
    def tone(self) -> int:
        return self._mcu.pulses(self.board.buzzer)

    @property
    def writes(self) -> Sequence[tuple[int, int, int, int]]:
        """An LCD's latest windows, as x, y, width and height."""
        return self._display.writes if isinstance(self._display, Lcd) else ()

    @property
    def refreshes(self) -> Sequence[Refresh]:
        return self._display.refreshes if isinstance(self._display, Paper) else ()
