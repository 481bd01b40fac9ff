"""The window, on SDL's dummy desktop."""

import pygame
import pytest
from PIL import Image

from sidelight.errors import UserError
from sidelight_sim.window import Window
from tests.support.simulated import simulated

# Lights the CYD's green LED (low on pin 16) while its button (low on pin 0) is down.
BUTTON_LIGHTS_LED = """
    import time
    from machine import Pin
    button, led = Pin(0, Pin.IN, Pin.PULL_UP), Pin(16, Pin.OUT, value=1)
    while True:
        led(button())
        time.sleep_ms(100)
"""


@pytest.fixture(autouse=True)
def closed_afterwards():
    yield
    pygame.quit()


def post(kind, **fields):
    pygame.event.post(pygame.event.Event(kind, **fields))


def type_key(window, letter):
    post(pygame.KEYDOWN, key=ord(letter), unicode=letter)
    return window.step()


def colors_on_show():
    surface = pygame.display.get_surface()
    picture = Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB"))
    return {color for _, color in picture.getcolors(1 << 24)}


@pytest.mark.slow
def test_a_click_is_a_tap_at_any_zoom_and_s_saves_the_panel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with simulated("cyd", scene="design") as board:
        window = Window(board, zoom=2)
        panel = board.settle()
        type_key(window, "s")
        type_key(window, "s")
        assert Image.open(tmp_path / "sidelight-cyd-2.png").tobytes() == panel.tobytes()

        type_key(window, "+")
        margin = (pygame.display.get_window_size()[0] - 3 * 320) // 2
        deck, targets = board.view, board.targets
        action = max(targets, key=lambda action: targets[action][1])
        x, y, width, height = targets[action]
        place = (margin + 3 * (x + width // 2), margin + 3 * (y + height // 2))
        post(pygame.MOUSEBUTTONDOWN, button=1, pos=place)
        post(pygame.MOUSEBUTTONUP, button=1, pos=place)
        window.step()
        board.wait_until(lambda: ("act", [deck["at"], action]) in board.wire.from_board)
        assert not type_key(window, "q")


@pytest.mark.slow
def test_a_key_is_a_button_and_the_led_is_drawn(root_with):
    with simulated("cyd", root=root_with(BUTTON_LIGHTS_LED), speed=5) as board:
        window = Window(board)
        window.step()
        assert (0, 255, 0) not in colors_on_show()
        post(pygame.KEYDOWN, key=pygame.K_RIGHT)
        board.wait_until(lambda: window.step() and (0, 255, 0) in colors_on_show())
        post(pygame.KEYUP, key=pygame.K_RIGHT)
        board.wait_until(lambda: window.step() and (0, 255, 0) not in colors_on_show())


def test_a_tone_is_played_for_as_long_as_the_buzzer_sounds(root_with):
    program = "from machine import PWM, Pin\nPWM(Pin(26), freq=880, duty_u16=32768)"
    with simulated("cyd", root=root_with(program), speed=5) as board:
        window = Window(board)
        board.wait_until(lambda: window.step() and pygame.mixer.get_init())
        assert pygame.mixer.get_busy()
        board.lose_power()
        board.wait_until(lambda: window.step() and not pygame.mixer.get_busy())


def test_no_desktop_is_a_clear_error(root_with, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "none")
    with simulated(root=root_with("")) as board, pytest.raises(UserError, match="--headless"):
        Window(board)
