"""The buzzer and the LED, stepped from the loop so that neither holds it up."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidelight_fw.hardware import Hardware


class Signals:
    def __init__(self, hardware: "Hardware") -> None:
        self._hardware = hardware
        self._notes: list[list[int]] = []
        self._note_ends: int | None = None
        self._color = 0

    def play(self, notes: list[list[int]]) -> None:
        """Each note is hertz, or 0 for a rest, and milliseconds."""
        self._notes = notes
        self._note_ends = 0

    def step(self, color: int, now: int) -> None:
        """The bits of `color` are red 4, green 2 and blue 1."""
        if color != self._color:
            self._hardware.set_led(bool(color & 4), bool(color & 2), bool(color & 1))
            self._color = color
        if self._note_ends is not None and now >= self._note_ends:
            hertz, length = self._notes.pop(0) if self._notes else (0, 0)
            self._hardware.tone(hertz)
            self._note_ends = now + length if length else None

    def stop(self) -> None:
        self.play([])
        self.step(0, 0)
