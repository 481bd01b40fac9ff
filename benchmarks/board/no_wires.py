"""Stands in for `machine` and `esp32`."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Pin:
    IN = OUT = PULL_UP = 1

    def __new__(cls, _number: int, *_: object, **options: object) -> "Any":
        return bool if "value" in options else lambda: 1  # an input is at rest


class SPI:
    write: "Any" = len

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def write_readinto(self, *_: object) -> None:
        pass


class PWM(SPI):
    def duty_u16(self, _: int) -> None:
        pass


ADC = I2C = HEAP_DATA = None
freq = bool
reset = sys.exit


def unique_id() -> bytes:
    return b"bench"


def idf_heap_info(_: int) -> "list[Any]":
    return []


sys.modules["machine"] = sys.modules["esp32"] = sys.modules[__name__]
