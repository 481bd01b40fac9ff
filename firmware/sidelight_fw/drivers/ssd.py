"""What Solomon's e-paper controllers have in common."""

import struct
import time

from micropython import const

from sidelight_fw.drivers.paper import Paper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sidelight_fw.drivers.paper import Bands

_GATES = const(0x01)
_SOFT_RESET = const(0x12)
_NEW_PLANE = b"\x24"
_BOTH_PLANES = b"\x26\x24"
_ACTIVATE = " 20"


class Ssd(Paper):
    """A chip's driver supplies `_choose_waveform`, `_write` and the two attributes below."""

    power_off_script = "2283" + _ACTIVATE
    setup_script = ""
    gate_order = 0

    def _choose_waveform(self, slow: bool, full: bool) -> str:
        raise NotImplementedError

    def _show(self, bands: "Bands", fresh: bool, full: bool) -> "Iterator[None]":
        bus = self._bus
        if fresh:
            bus.send(_SOFT_RESET)
            time.sleep_ms(10)
            yield from self._wait()
            bus.send(_GATES, struct.pack("<HB", self._wiring["height"] - 1, self.gate_order))
            bus.send_all(self.setup_script)
        yield from self._load(bands, _BOTH_PLANES if full else _NEW_PLANE)
        self._powered = True
        yield from self._run(self._choose_waveform(fresh or self._full_only, full) + _ACTIVATE)
        if full:  # which ends by powering down
            self._powered = False
        else:
            yield from self._power_down()
            yield from self._load(bands, _BOTH_PLANES)
