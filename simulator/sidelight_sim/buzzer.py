"""The board's buzzer, on the computer's speakers."""

from array import array

import pygame

_RATE = 44_100
_LEVEL = 2000  # of 32767


class Buzzer:
    def __init__(self) -> None:
        self._hertz = 0
        self._sound: pygame.mixer.Sound | None = None
        self._mute = False

    def play(self, hertz: int) -> None:
        """Hold this tone until another is given; 0 is silence."""
        if hertz == self._hertz or self._mute:
            return
        self._hertz = hertz
        if self._sound:
            self._sound.stop()
        if hertz:
            try:
                pygame.mixer.init(_RATE, -16, 1, 512, allowedchanges=0)
            except pygame.error:  # no sound card
                self._mute = True
                return
            # A whole second holds whole cycles, so it loops without a click.
            wave = (_LEVEL if 2 * hertz * tick // _RATE % 2 else -_LEVEL for tick in range(_RATE))
            self._sound = pygame.mixer.Sound(buffer=array("h", wave))
            self._sound.play(loops=-1)
