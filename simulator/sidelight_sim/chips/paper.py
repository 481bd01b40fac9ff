"""What e-paper does whichever controller drives it: ink, ghosts, waiting and harm."""

import math
from dataclasses import dataclass

from PIL import Image, ImageChops

from sidelight_sim.chips.base import SLACK, CommandChip, Size, noise
from sidelight_sim.chips.panel import Panel

_BUSY_RISES_AFTER = 0.001
_RESET_TAKES = 0.010
_LONGEST_IDLE_POWER = 10.0
_MOST_PARTIALS = 15
_GHOST_PER_CHANGE = 9  # grey levels out of 255
_FLASHES = 4


@dataclass(frozen=True)
class Refresh:
    at: float
    full: bool
    seconds: float


class Plane:
    """One bit per pixel, and a record of which bytes have been written since they were lost."""

    def __init__(self, size: Size, seed: int) -> None:
        self.size = size
        self.stride = size[0] // 8
        self._bits = bytearray(noise(self.stride * size[1], seed))
        self._known = bytearray(len(self._bits))

    def write(self, column: int, row: int, data: bytes) -> None:
        at = row * self.stride + column
        self._bits[at : at + len(data)] = data
        self._known[at : at + len(data)] = b"\xff" * len(data)

    def copy_from(self, other: "Plane") -> None:
        self._bits[:], self._known[:] = other._bits, other._known

    def image(self) -> Image.Image:
        return Image.frombytes("1", self.size, bytes(self._bits))

    def known(self) -> Image.Image:
        return Image.frombytes("1", self.size, bytes(self._known))


class Paper(CommandChip):
    busy_level = 1

    def __init__(self, name: str, panel: Panel, memory: Size, complaints: list[str]) -> None:
        super().__init__(name, complaints)
        self.panel = panel
        self.refreshes: list[Refresh] = []
        self._size = memory
        self._ink = self._ink_before = Image.new("1", panel.size, 255)
        self._ghost = Image.new("L", panel.size)
        self._partials = 0
        self._refreshing = False
        self.power_up(-math.inf)

    def power_up(self, now: float) -> None:
        self._lose_memory()
        self._full_seen = False
        self._busy_from = self._busy_until = now
        self._was_reset = False
        self._asleep = False
        self._powered = False
        self.registers = {}
        self.forget_command()

    def restart(self, now: float) -> None:
        self.advance(now)
        if self._refreshing:
            # The ink stops half-way, and only a full refresh can put it right.
            self._refreshing = self._full_seen = False
        self.forget_command()
        self.registers = {}
        self._was_reset, self._asleep, self._powered = True, False, False
        self._busy_from, self._busy_until = now, now + _RESET_TAKES

    def advance(self, now: float) -> None:
        if self._refreshing and now + SLACK >= self._busy_until:
            self._refreshing = False
            self.revision += 1
        if self._powered and not self.in_reset and now > self._busy_until + _LONGEST_IDLE_POWER:
            self.complain("its high voltage was left on, which harms the panel")

    def refreshing(self, now: float) -> bool:
        self.advance(now)
        return self._refreshing

    def busy_pin(self, now: float) -> int:
        self.advance(now)
        return self.busy_level if self._signals_busy(now) else 1 - self.busy_level

    def refusal(self, command: int, now: float) -> str | None:
        self.advance(now)
        if self._asleep:
            return "came in deep sleep, which only the reset line ends"
        if not self._was_reset:
            return "came before any pulse on the reset line"
        return "came while it is busy" if now + SLACK < self._busy_until else None

    def picture(self, now: float, ghosts: bool) -> Image.Image:
        refreshing = self.refreshing(now)
        if not ghosts:
            return (self._ink_before if refreshing else self._ink).convert("RGB")
        ink = self._ink.convert("L")
        if refreshing:
            refresh = self.refreshes[-1]
            done = min(1.0, max(0.0, (now - refresh.at) / refresh.seconds))
            if not refresh.full:
                ink = Image.blend(self._ink_before.convert("L"), ink, done)
            elif int(done * _FLASHES) % 2 == 0:
                ink = ImageChops.invert(ink)
        return ImageChops.difference(ink, self._ghost).convert("RGB")

    def _signals_busy(self, now: float) -> bool:
        return self._busy_from <= now + SLACK < self._busy_until

    def _work(self, seconds: float, now: float) -> None:
        self._busy_from, self._busy_until = now + _BUSY_RISES_AFTER, now + seconds

    def _lose_memory(self) -> None:
        self._old, self._new = Plane(self._size, 2), Plane(self._size, 3)

    def _deep_sleep(self, keeps_memory: bool) -> None:
        self._asleep, self._powered = True, False
        if not keeps_memory:
            self._lose_memory()

    def _seen(self, memory: Image.Image) -> Image.Image:
        return self.panel.view_of(memory)

    def _drive(self, new: Image.Image, old: Image.Image | None, seconds: float, now: float) -> None:
        """Move the ink: all of it, or only where `new` differs from `old`. White is set."""
        if self._seen(self._new.known()).getextrema()[0] == 0:
            self.complain("refreshed from memory that was never written")
        self._ink_before = self._ink
        if old is None:
            self._ink, self._ghost = new, Image.new("L", self.panel.size)
            self._partials, self._full_seen = 0, True
        else:
            self._check_partial(old)
            driven = ImageChops.logical_xor(old, new)
            self._ink = Image.composite(new, self._ink, driven)
            trace = driven.convert("L").point(lambda level: level and _GHOST_PER_CHANGE)
            self._ghost = ImageChops.add(self._ghost, trace)
        self.refreshes.append(Refresh(now, old is None, seconds))
        self._refreshing = True
        self.revision += 1
        self._work(seconds, now)

    def _check_partial(self, old: Image.Image) -> None:
        self._partials += 1
        if not self._full_seen:
            self.complain("the first refresh after power-up or a cut refresh must be a full one")
        elif ImageChops.logical_xor(old, self._ink).getbbox():
            self.complain("partial refresh while the old plane differs from the panel")
        if self._partials > _MOST_PARTIALS:
            self.complain(f"over {_MOST_PARTIALS} partial refreshes in a row burn ghosts in")
