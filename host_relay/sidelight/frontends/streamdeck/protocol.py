"""What the plugin passes on: the app's own messages, and the few that it adds.

    in    hello    first, with the decks that the app knows; then a replay of what is in view
    out   mark     after a batch of pictures
    in    mark     the same, once the app has read them

Everything else that the relay sends goes to the app as it is.
"""

from typing import Annotated, Any

from msgspec import Meta, Struct

VERSION = 1
KIND = "streamdeck"  # of an enrolled device, and the name of the token's file
PATH = "/v1/streamdeck"
STRIP_ITEM = "picture"  # the one item in a dial's layout

Id = Annotated[str, Meta(max_length=500)]
Index = Annotated[int, Meta(ge=0, lt=64)]


class Model(Struct, frozen=True):
    name: str
    pixels: int  # along a key's side
    columns: int = 0  # 0 if no layout is shipped for it
    rows: int = 0
    dials: int = 0
    product: str = ""  # as a profile names it

    @property
    def profile(self) -> str:
        return f"profiles/{self.name.lower()}"


# By the app's device type.
MODELS = {
    0: Model("Classic", 72, 5, 3, product="20GAA9901"),
    1: Model("Mini", 80, 3, 2, product="20GAI9901"),
    2: Model("XL", 96, 8, 4, product="20GAT9901"),
    7: Model("Plus", 120, 4, 2, dials=4, product="20GBD9901"),
    9: Model("Neo", 96, 4, 2, product="20GBJ9901"),
}
OTHER_MODEL = Model("Other", 120)
WITHOUT_SCREEN = (4, 5, 6, 8)  # the pedal, and keyboards' and gamepads' spare keys


class DeviceInfo(Struct):
    id: Id = ""
    name: str = ""
    type: int = -1


class Coordinates(Struct):
    column: Index
    row: Index


class Payload(Struct):
    coordinates: Coordinates | None = None
    controller: str = "Keypad"
    isInMultiAction: bool = False
    ticks: int = 0
    settings: Any = None


class Message(Struct):
    event: str
    at: float = 0.0  # seconds, on the plugin's clock
    context: Id = ""  # of a key or dial; in a hello, of the plugin
    device: Id = ""
    deviceInfo: DeviceInfo | None = None
    payload: Payload | None = None
    version: int = 0
    devices: list[DeviceInfo] = []
    mark: int = 0


class Saved(Struct, kw_only=True):
    """What the app keeps for the plugin, as its global settings."""

    version: int = VERSION
    secrets: dict[str, str] = {}  # by device
    laid_out: list[str] = []  # the devices that have had Sidelight's keys, or been offered them
