"""What every chip model shares: complaints, a reset line, and commands told apart by D/C."""

import random
from collections.abc import Mapping

Point = tuple[int, int]
Size = tuple[int, int]

_MOST_COMPLAINTS = 100
# Simulated times are sums of floats, and a wait of exactly the minimum is long enough.
SLACK = 1e-7


class NoAck(Exception):
    """No chip answered on the I2C bus."""


def noise(count: int, seed: int) -> bytes:
    """What memory holds before it is written; the same on every run."""
    return random.Random(seed).randbytes(count)


def parameter_counts(table: str) -> dict[int, range]:
    """Read "2A:4 B6:3-4" as the number of bytes that each command takes."""
    counts = {}
    for entry in table.split():
        command, _, span = entry.partition(":")
        fewest, _, most = span.partition("-")
        counts[int(command, 16)] = range(int(fewest or 0), int(most or fewest or 0) + 1)
    return counts


class Chip:
    shortest_reset = 10e-6  # shorter pulses are filtered out as spikes

    def __init__(self, name: str, complaints: list[str]) -> None:
        self.name = name
        self._complaints = complaints
        self._reset_since: float | None = None

    def complain(self, what: str) -> None:
        line = f"{self.name}: {what}"
        if line not in self._complaints and len(self._complaints) < _MOST_COMPLAINTS:
            self._complaints.append(line)

    @property
    def in_reset(self) -> bool:
        return self._reset_since is not None

    def reset_line(self, low: bool, now: float) -> None:
        if low and self._reset_since is None:
            self._reset_since = now
        elif not low and self._reset_since is not None:
            held, self._reset_since = now - self._reset_since, None
            if held + SLACK >= self.shortest_reset:
                self.restart(now)

    def restart(self, now: float) -> None:
        """The reset line has been released."""


class CommandChip(Chip):
    """A display controller: D/C low marks a command, and what follows with D/C high is its data."""

    counts: Mapping[int, range] = {}
    streams: frozenset[int] = frozenset()
    fastest_hertz = 0
    spi_modes: tuple[int, ...] = (0,)

    def __init__(self, name: str, complaints: list[str]) -> None:
        super().__init__(name, complaints)
        self.registers: dict[int, bytes] = {}
        self.revision = 0
        self._command: int | None = None
        self._ignoring = False
        self._parameters = b""

    def receive(self, data: bytes, is_data: bool, now: float) -> None:
        if self.in_reset:
            self.complain("bytes were sent while its reset line is low")
        elif is_data:
            self._take_data(data, now)
        else:
            for command in data:
                self._take_command(command, now)

    def forget_command(self) -> None:
        self._command, self._ignoring, self._parameters = None, False, b""

    def _take_command(self, command: int, now: float) -> None:
        self._finish_command()
        self._ignoring = True
        if command not in self.counts and command not in self.streams:
            self.complain(f"command {command:02X} is not one that it knows")
        elif refusal := self.refusal(command, now):
            self.complain(f"command {command:02X} {refusal}")
        else:
            self._command, self._ignoring = command, False
            if command in self.streams:
                self.open_stream(command)
            elif 0 in self.counts[command]:
                self.execute(command, b"", now)

    def _take_data(self, data: bytes, now: float) -> None:
        command = self._command
        if command is None:
            if not self._ignoring:
                self.complain("data came before any command")
        elif command in self.streams:
            self.stream(data)
        else:
            wanted = self.counts[command]
            already = len(self._parameters)
            if already + len(data) > wanted[-1]:
                self.complain(f"command {command:02X} takes {wanted[-1]} bytes, and got more")
            self._parameters = (self._parameters + data)[: wanted[-1]]
            if len(self._parameters) > already and len(self._parameters) in wanted:
                self.registers[command] = self._parameters
                self.execute(command, self._parameters, now)

    def _finish_command(self) -> None:
        command, got = self._command, len(self._parameters)
        if command in self.streams:
            self.close_stream()
        elif command is not None and got not in self.counts[command]:
            self.complain(f"command {command:02X} takes {self.counts[command][0]} bytes, not {got}")
        self.forget_command()

    def refusal(self, command: int, now: float) -> str | None:
        """Why the chip would ignore this command at this time."""
        raise NotImplementedError

    def execute(self, command: int, parameters: bytes, now: float) -> None:
        raise NotImplementedError

    def open_stream(self, command: int) -> None:
        raise NotImplementedError

    def stream(self, data: bytes) -> None:
        raise NotImplementedError

    def close_stream(self) -> None:
        raise NotImplementedError


class I2cChip(Chip):
    def write(self, data: bytes, now: float) -> None:
        raise NotImplementedError

    def read(self, count: int, now: float) -> bytes:
        raise NotImplementedError

    def answers(self, address: int, now: float) -> bool:
        raise NotImplementedError
