"""A program that plays its argument, '[[hertz, milliseconds], …]', on the computer."""

import json
import math
import sys
import time
from array import array

import pygame.mixer

_RATE = 22_050
_LOUDNESS = 9000
_FADE_SAMPLES = 200  # a note that starts or stops abruptly clicks


def play(notes: list[list[int]]) -> None:
    samples = array("h")
    for hertz, milliseconds in notes:
        count = _RATE * milliseconds // 1000
        for index in range(count):
            level = _LOUDNESS * min(1, index / _FADE_SAMPLES, (count - index) / _FADE_SAMPLES)
            samples.append(int(level * math.sin(math.tau * hertz * index / _RATE)))
    pygame.mixer.init(_RATE, size=-16, channels=1, allowedchanges=0)
    sound = pygame.mixer.Sound(buffer=samples.tobytes())
    sound.play()
    time.sleep(sound.get_length() + 0.2)
    pygame.mixer.quit()


if __name__ == "__main__":
    play(json.loads(sys.argv[1]))
