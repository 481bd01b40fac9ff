"""Opens USB and, on a paired board, its radio."""

from sidelight_fw import drop_constructors, storage
from sidelight_fw.connection import Connection
from sidelight_fw.usb import UsbLink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_PAIRING = "sidelight/pairing.json"

_paired: "Any" = None


def open_radio() -> "Any":
    """Load and start the paired radio, once. Gives its LinkSwitch, itself and its key, or ()."""
    global _paired
    if _paired is None:
        _paired = ()
        pairing = storage.load(_PAIRING)
        if pairing.get("version") == storage.VERSION:
            try:
                name, secret = pairing["radio"], bytes.fromhex(pairing["key"])
                radio = getattr(__import__("sidelight_fw." + name), name).Radio(pairing)
                drop_constructors(radio)
                from sidelight_fw.radio import LinkSwitch

                _paired = LinkSwitch, radio, secret
            except Exception as error:  # USB must go on working, as it is how to pair again
                print("no radio:", repr(error))
    return _paired


def open_connection(hello: "Callable[[], dict[str, Any]]") -> "Any":
    usb, paired = Connection(UsbLink(), hello), open_radio()
    connection = paired[0](usb, paired[1], paired[2], hello) if paired else usb
    drop_constructors(usb, usb.link, connection)
    return connection
