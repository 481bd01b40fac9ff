"""The board's built-in modules. They run here, and the firmware calls them through proxies.

A new one is a class like these and a line in `built_in_modules`. Public
methods and attributes are what the board sees. Buffers arrive as bytearrays, and one that a
method changes is copied back. An object or class that a method returns becomes a proxy too.
"""

from sidelight_sim.chip import Chip
from sidelight_sim.modules.bluetooth import Bluetooth
from sidelight_sim.modules.files import Os
from sidelight_sim.modules.machine import Machine
from sidelight_sim.modules.memory import Esp32
from sidelight_sim.modules.network import Network
from sidelight_sim.modules.sockets import Lwip
from sidelight_sim.modules.system import MicroPython, Select, Sys, Time


def built_in_modules(chip: Chip) -> dict[str, object]:
    """Made anew at each reset."""
    return {
        "esp32": Esp32(chip),
        "machine": Machine(chip),
        "micropython": MicroPython(chip),
        "os": Os(chip),
        "select": Select(),
        "sys": Sys(chip),
        "time": Time(chip),
    }


def behind_stand_ins(chip: Chip) -> dict[str, object]:
    """The same for modules that have a file of their name in `standins`."""
    return {"bluetooth": Bluetooth(chip), "network": Network(chip), "socket": Lwip(chip)}
