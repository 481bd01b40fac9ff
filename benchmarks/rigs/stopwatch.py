"""Timing a change from its cause to its last pixel, on a simulated board."""

import json
import random
import statistics
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from benchmarks.rigs.processes import PATIENCE_SECONDS, Relay, relay_process
from tests.support.micropython import find_or_install
from tests.support.simulated import simulated

View = dict[str, Any]

# An ESP32 notices a byte on its console only at the next tick of FreeRTOS. The simulator has none.
_TICK_SECONDS = 0.01


class Stopwatch:
    """Reads the board's clock, which keeps step with real time and charges for link and chip."""

    def __init__(self, board: Any) -> None:
        self.board = board
        self._wanted: Callable[[View], bool] | None = None
        self._on_the_line = False
        self._painting: object = None  # stands for the change that is being timed
        self._dice = random.Random(1)
        self._chunks = 0
        self._last_pixel = self._stopped_at = 0.0
        self._stopped = threading.Event()
        self._transfer = board.circuit.spi_transfer
        board.circuit.spi_transfer = self._note_pixels
        board.listeners.append(self._listen)

    def time(self, cause: Callable[[], object], wanted: Callable[[View], bool]) -> float:
        """Seconds until the board has painted the first view that is as wanted."""
        self._stopped.clear()
        with self.board.chip.lock:
            self._wanted, self._chunks = wanted, 0
            began: float = self.board.chip.clock.due()
        cause()
        if not self._stopped.wait(PATIENCE_SECONDS):
            raise TimeoutError(f"The change never reached the glass: {self.board.view}")
        if self._stopped_at < began:
            raise RuntimeError("The board painted nothing.")
        ticks = sum(self._dice.uniform(0, _TICK_SECONDS) for _ in range(self._chunks))
        return self._stopped_at - began + ticks

    def _note_pixels(self, bus: int, data: bytes, now: float, read: bool = False) -> Any:
        before = self.board.circuit.revision
        answer = self._transfer(bus, data, now, read)
        if self.board.circuit.revision != before:
            self._last_pixel = now
        return answer

    def _listen(self, data: bytes, from_board: bool) -> None:
        if not from_board and self._wanted:
            self._chunks += data.count(b"\n#M") + data.count(b"\n#E")
            if self._wanted(self.board.view):
                self._wanted, self._on_the_line = None, True
        elif from_board and b"#A" in data:
            # A board acknowledges and then paints. It is done when it rests or takes more.
            self._stop(self._painting)
            if self._on_the_line:
                self._on_the_line, self._painting = False, object()
                self.board.do(partial(self._stop, self._painting))

    def _stop(self, painting: object) -> None:
        if painting and painting is self._painting:
            self._painting, self._stopped_at = None, self._last_pixel
            self._stopped.set()


@contextmanager
def relay_and_board() -> Iterator[tuple[Relay, Stopwatch]]:
    """A relay, and a Cheap Yellow Display on real MicroPython that shows its deck."""
    with (
        simulated("cyd", find_or_install()) as board,
        relay_process("--port", board.port) as relay,
    ):
        relay.get("/v1/state")  # answers once the files are read
        board.wait_for_view(lambda view: view["shape"] == "deck")
        yield relay, Stopwatch(board)


def mentions(words: str) -> Callable[[View], bool]:
    return lambda view: words in json.dumps(view)


def milliseconds(seconds: list[float]) -> tuple[float, str]:
    """The 95th percentile, and the spread in words."""
    times = [each * 1000 for each in seconds]
    most = statistics.quantiles(times, n=20, method="inclusive")[-1]
    median = statistics.median(times)
    return most, f"95% within {most:.0f} ms; median {median:.0f}, worst {max(times):.0f}"
