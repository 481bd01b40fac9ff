"""The window: the mouse is the finger and keys are the buttons."""

import os
import sys
import threading
import time
from itertools import count
from pathlib import Path

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame

from sidelight.boards.schema import Role
from sidelight.errors import UserError
from sidelight_sim.buzzer import Buzzer
from sidelight_sim.device import Device, Point

_FRAME_MS = 25
_BEZEL = 16
_FOOT = 22  # the height of a line of hints
_LEAST_WIDTH = 470  # for the hints
_NOTE_SECONDS = 4
_FULL_LIGHT = {"lcd": 0.6, "matrix": 0.1}  # drawn undimmed, as eyes adapt to the usual setting
_CASE, _HINT, _NOTE, _UNLIT = (38, 40, 44), (160, 165, 172), (255, 214, 120), (60, 62, 68)
_ROLES: dict[int, Role] = {
    pygame.K_RIGHT: "next",
    pygame.K_DOWN: "next",
    pygame.K_RETURN: "select",
    pygame.K_SPACE: "select",
    pygame.K_LEFT: "back",
    pygame.K_BACKSPACE: "back",
}
_ROLE_HINTS = {"next": "Right: next", "select": "Enter: select", "back": "Left: back"}


class Window:
    def __init__(self, device: Device, zoom: int | None = None) -> None:
        _open_desktop()
        pygame.font.init()
        pygame.display.set_caption(f"Sidelight: {device.board.name}")
        self._device = device
        device.is_patient = False
        self._circuit = device.circuit
        self._font = pygame.font.Font(None, 19)
        self._buzzer = Buzzer()
        self._touching = False
        self._note, self._note_until = "", 0.0
        self._problems_told = 0
        self._drawn: object = None
        width, height = self._circuit.size
        self._set_zoom(zoom or max(1, min(760 // width, 700 // height)))

    def run(self, stop: threading.Event) -> None:
        try:
            while not stop.wait(_FRAME_MS / 1000) and self.step():
                pass
        finally:
            pygame.quit()

    def step(self) -> bool:
        """Take input and draw. False once the user has closed the window."""
        for event in pygame.event.get():
            is_q = event.type == pygame.KEYDOWN and event.key == pygame.K_q
            if is_q or event.type == pygame.QUIT:
                return False
            self._take(event)
        self._tell_problems()
        circuit = self._circuit
        with self._device.chip.lock:
            flashing = self._device.busy and self._device.now
            state = (circuit.revision, circuit.brightness, circuit.led, flashing, self._hints())
            tone = circuit.tone
        self._buzzer.play(tone)
        if state != self._drawn:
            self._drawn = state
            self._draw(state[1], state[2])
        return True

    def _take(self, event: pygame.event.Event) -> None:
        device = self._device
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            if self._panel.collidepoint(event.pos):
                self._touching = True
                device.set_finger(self._point(event.pos))
        elif event.type == pygame.MOUSEMOTION and self._touching:
            device.set_finger(self._point(event.pos), lasts=0)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._touching = False
            device.set_finger(None)
        elif event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key in _ROLES:
            if _ROLES[event.key] in self._circuit.buttons:
                device.set_button(_ROLES[event.key], event.type == pygame.KEYDOWN)
        elif event.type == pygame.KEYDOWN:
            self._command(event.unicode.lower())
        elif event.type == pygame.WINDOWEXPOSED:
            self._drawn = None

    def _command(self, key: str) -> None:
        if key in ("+", "=", "-"):
            step = 4 if self._device.board.kind == "matrix" else 1
            self._set_zoom(self._zoom + (-step if key == "-" else step))
        elif key == "s":
            self._save()
        elif key == "r":
            self._device.reset()
        elif key == "u":
            if not self._device.plugged:
                self._device.plug()
            else:
                self._device.unplug(on_battery=True)
        elif key == "t":
            with self._device.chip.lock:
                self._circuit.rotation = (self._circuit.rotation + 90) % 360
            self._set_zoom(self._zoom)

    def _point(self, position: Point) -> Point:
        """A finger that slides off the panel stays at its edge."""
        panel, zoom = self._panel, self._zoom
        x = min(max(position[0], panel.left), panel.right - 1)
        y = min(max(position[1], panel.top), panel.bottom - 1)
        return (x - panel.left) // zoom, (y - panel.top) // zoom

    def _set_zoom(self, zoom: int) -> None:
        self._zoom = max(1, min(zoom, 4096 // max(self._circuit.size)))
        width, height = (side * self._zoom for side in self._circuit.size)
        size = (max(width + 2 * _BEZEL, _LEAST_WIDTH), height + 2 * _BEZEL + 2 * _FOOT)
        self._surface = pygame.display.set_mode(size)
        self._panel = pygame.Rect((size[0] - width) // 2, _BEZEL, width, height)
        self._drawn = None

    def _save(self) -> None:
        names = (Path(f"sidelight-{self._device.board.id}-{number}.png") for number in count(1))
        path = next(name for name in names if not name.exists())
        try:
            self._device.picture().save(path)
        except OSError as error:
            self._tell(f"Cannot save {path}: {error.strerror}")
        else:
            self._tell(f"Saved {path}")

    def _tell_problems(self) -> None:
        problems = self._device.problems
        if len(problems) > self._problems_told:
            print(*problems[self._problems_told :], sep="\n", file=sys.stderr)
            self._problems_told = len(problems)
            self._tell("The board has a fault: see the terminal")

    def _tell(self, note: str) -> None:
        self._note, self._note_until = note, time.monotonic() + _NOTE_SECONDS

    def _hints(self) -> tuple[str, str]:
        controls = ["Mouse: finger"] if self._device.board.touch else []
        controls += [_ROLE_HINTS[role] for role in self._circuit.buttons]
        first = self._note if time.monotonic() < self._note_until else "    ".join(controls)
        cable = "U: unplug" if self._device.plugged else "U: plug in"
        return first, f"+/-: zoom    S: save    T: turn    R: reset    {cable}    Q: quit"

    def _draw(self, brightness: float, led: tuple[int, int, int]) -> None:
        surface, panel, board = self._surface, self._panel, self._device.board
        picture = self._device.picture(ghosts=True)
        image = pygame.image.frombytes(picture.tobytes(), picture.size, "RGB")
        if board.kind != "epaper":
            # The light is linear and a monitor is not.
            level = round(255 * min(1, brightness / _FULL_LIGHT[board.kind]) ** (1 / 2.2))
            image.fill((level, level, level), special_flags=pygame.BLEND_RGB_MULT)
        surface.fill(_CASE)
        if board.kind == "matrix":
            self._draw_dots(image)
        else:
            surface.blit(pygame.transform.scale(image, panel.size), panel)
        if board.round:
            mask = pygame.Surface(panel.size, pygame.SRCALPHA)
            mask.fill(_CASE)
            pygame.draw.ellipse(mask, (0, 0, 0, 0), mask.get_rect())
            surface.blit(mask, panel)
        top = panel.bottom + _BEZEL - 4
        for row, hint in enumerate(self._hints()):
            color = _NOTE if hint == self._note else _HINT
            surface.blit(self._font.render(hint, True, color), (_BEZEL, top + row * _FOOT))
        if board.led:
            place = (surface.get_width() - _BEZEL - 7, top + 6)
            pygame.draw.aacircle(surface, led if any(led) else _UNLIT, place, 6)
        pygame.display.flip()

    def _draw_dots(self, image: pygame.Surface) -> None:
        zoom, gap = self._zoom, self._zoom // 8
        self._surface.fill((0, 0, 0), self._panel)
        for y in range(image.get_height()):
            for x in range(image.get_width()):
                cell = pygame.Rect(x * zoom, y * zoom, zoom, zoom).move(self._panel.topleft)
                color = image.get_at((x, y))
                shade = color if any(color[:3]) else (16, 16, 18)
                pygame.draw.rect(self._surface, shade, cell.inflate(-gap, -gap), border_radius=gap)


def _open_desktop() -> None:
    advice = "Use --headless or --screenshot FILE.png, or run `sidelight status --watch`."
    try:
        pygame.display.init()
    except pygame.error as error:
        raise UserError(f"Cannot open a window: {error}. {advice}") from error
    unseen = pygame.display.get_driver() in ("dummy", "offscreen")
    if unseen and not os.environ.get("SDL_VIDEODRIVER"):
        raise UserError(f"There is no desktop to open a window on. {advice}")
