"""Recording a flashed display, so that plugging it in is enough from then on."""

from collections.abc import Mapping
from itertools import count

from sidelight.boards.schema import Board
from sidelight.errors import UserError
from sidelight.links.serial_link import is_simulated
from sidelight.settings.check import Key
from sidelight.settings.store import load_settings, update_settings
from sidelight.setup.displays import chosen_fields, display_with_id
from sidelight.setup.flashing.usb import Plug

_PLACE = ("port", "usb_id", "usb_serial", "usb_location")
_SHORTEST_OWN_SERIAL = 8  # bridges that were never programmed all say "0001"


def name_for(display_id: str, board: Board, wanted: str | None) -> str:
    displays = load_settings().displays
    if wanted:
        if wanted in displays and displays[wanted].id not in (None, display_id):
            raise UserError(f"Another display is called {wanted}. Choose another --name.")
        return wanted
    base = board.id.replace(".", "-")
    names = (base if number == 1 else f"{base}-{number}" for number in count(1))
    return display_with_id(display_id)[0] or next(name for name in names if name not in displays)


def remember(
    name: str, display_id: str, board: Board, plug: Plug, looks: Mapping[str, object]
) -> str:
    """Return a sentence on how the relay will find it."""
    old_name, old = display_with_id(display_id)
    changes: dict[Key, object] = {}
    fields: dict[str, object] = {}
    if old_name and old and old_name != name:
        changes["displays", old_name] = None
        fields = chosen_fields(old)
    place, outcome = _place(plug)
    if place:
        fields |= {key: place.get(key) for key in _PLACE}
    fields |= {"id": display_id, "board": board.id, **looks}
    update_settings(changes | {("displays", name, key): value for key, value in fields.items()})
    return outcome


def _place(plug: Plug) -> tuple[Mapping[str, object], str]:
    info = plug.info
    if info and plug.usb_id:
        serial = info.serial_number or ""
        if _is_own_serial(serial):
            return {"usb_id": plug.usb_id, "usb_serial": serial}, "It works in any USB socket."
        if info.location:
            return (
                {"usb_id": plug.usb_id, "usb_location": info.location},
                "Its USB chip has no serial number, so it is known by this USB socket. After "
                "moving it, run `sidelight flash` again.",
            )
    elif not is_simulated(plug.port):
        return {"port": plug.port}, f"It is known by its port, {plug.port}."
    # Tomorrow this name may be another device, or somebody's terminal.
    return {}, f"Its port cannot be told from others, so use `sidelight run --port {plug.port}`."


def _is_own_serial(serial: str) -> bool:
    is_counting = serial.upper() in "0123456789ABCDEF"
    return len(serial) >= _SHORTEST_OWN_SERIAL and len(set(serial)) > 2 and not is_counting
