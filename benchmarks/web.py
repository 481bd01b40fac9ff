"""The page in Chromium: its first load, how soon it draws a hook's news, and how smooth it is."""

import multiprocessing
import random
import shutil
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from benchmarks.load import start_load
from benchmarks.rigs.agents import Session, open_sessions, perform
from benchmarks.rigs.processes import PATIENCE_SECONDS, relay_process
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rigs.stopwatch import milliseconds
from benchmarks.rows import Row
from tests.support import web

_TARGET = 100  # milliseconds
_FRAME_TARGET = 34  # milliseconds: no more than one frame dropped, at 60 a second
_LOAD_TARGET = 100_000  # bytes
_SESSIONS, _AGENTS_EACH, _RATE = 50, 10, 500  # events a second
_PAUSE = (0.1, 0.2)  # seconds, to be out of step with beats and ticks

# A task that is queued in a frame runs once that frame has been painted.
_WATCH_FOR = """([selector, text]) => {
  window.painted = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(selector)?.textContent.includes(text)) return;
      observer.disconnect();
      setTimeout(() => resolve(Date.now() / 1000));
    });
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  });
}"""
_WHEN_PAINTED = """(seconds) => Promise.race([
  window.painted,
  new Promise((_, fail) => setTimeout(fail, 1000 * seconds, "It was never drawn.")),
])"""
# Playwright's own click would first wait for the row to stand still.
_CLICK = """(selector) => {
  const began = Date.now() / 1000;
  document.querySelector(selector).click();
  return began;
}"""
_FRAMES_WHILE_SCROLLING = """async (seconds) => {
  const [deck, gaps] = [document.querySelector("aside .scroll"), []];
  const began = await new Promise(requestAnimationFrame);
  for (let last = began, now; last - began < 1000 * seconds; last = now) {
    now = await new Promise(requestAnimationFrame);
    gaps.push((now - last) / 1000);
    deck.scrollTop = deck.scrollHeight * Math.abs(Math.sin((now - began) / 2000));
  }
  return gaps;
}"""


def measure(quick: bool = False) -> list[Row]:
    if not shutil.which("chromium"):
        return [Row("The page", "not measured: Chromium is not installed")]
    return [*_quiet(10 if quick else 60), *_busy(5 if quick else 20)]


def _quiet(rounds: int) -> list[Row]:
    dice, times = random.Random(1), []
    with scratch_home() as home:
        sessions = open_sessions(home, 4)
        with _new_page(web.PHONE) as page:
            loaded = _first_load(page, "The page's first load, with 4 sessions")
            for number in range(rounds):
                time.sleep(dice.uniform(*_PAUSE))
                times.append(_hook(home, dice.choice(sessions), page, number))
    return [loaded, _row("Hook to the page", times)]


def _busy(seconds: int) -> list[Row]:
    """In a wide window, which shows the deck beside a session. It scrolls, then it is timed."""
    with scratch_home() as home:
        sessions = open_sessions(home, _SESSIONS)
        parts = [f"Part {number}" for number in range(_AGENTS_EACH)]
        agents = [(s, s.spawn("Explore", part)) for s in sessions for part in parts]
        for session in sessions:
            perform(home, session.take())
        sender = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        with sender, _new_page(web.DESKTOP) as page:
            loaded = _first_load(page, "Its first load with 50 sessions")
            dice, opened = random.Random(1), sessions[-1]
            _open(page, opened)
            start, cues, sending = start_load(sender, home, agents, _RATE, 2 * seconds)
            frames = page.evaluate(_FRAMES_WHILE_SCROLLING, seconds / 2)
            hooks: list[float] = []
            clicks: list[float] = []
            while len(clicks) < 2 or not sending.done():
                time.sleep(dice.uniform(*_PAUSE))
                hooks.append(_hook(home, opened, page, len(hooks)))
                time.sleep(dice.uniform(*_PAUSE))
                opened = sessions[-2] if opened is sessions[-1] else sessions[-1]
                clicks.append(_open(page, opened))
            rate = len(cues) / (sending.result() - start)
    return [
        loaded,
        _row(f"Hook to the page, with 500 agents and {rate:.0f} events a second", hooks),
        _row("At that load, a click to another session", clicks),
        _row("At that load, between frames while the deck scrolls", frames, _FRAME_TARGET),
    ]


@contextmanager
def _new_page(device: dict[str, Any]) -> Iterator[Page]:
    web.turn_on_page()
    with relay_process() as relay, web.chromium() as browser:
        relay.get("/v1/state")  # answers once the files are read
        page = browser.new_page(**device)
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        yield page


def _first_load(page: Page, name: str) -> Row:
    """All that comes over the wire until the deck is drawn: headers, files and the stream."""
    sizes: dict[str, int] = {}  # by request

    def add(event: dict[str, Any]) -> None:
        sizes[event["requestId"]] = sizes.get(event["requestId"], 0) + event["dataLength"]

    def finish(event: dict[str, Any]) -> None:
        sizes[event["requestId"]] = event["encodedDataLength"]

    network = page.context.new_cdp_session(page)
    network.on("Network.dataReceived", add)  # the stream never finishes
    network.on("Network.loadingFinished", finish)
    network.send("Network.enable")
    page.goto(web.sign_in_link())
    page.locator("aside a.row").first.wait_for()
    network.detach()
    size = sum(sizes.values())
    return Row(name, f"{size / 1000:.0f} KB", "under 100 KB", size < _LOAD_TARGET)


def _hook(home: Path, session: Session, page: Page, number: int) -> float:
    session.at, command = time.time(), f"job{number}x"
    call = session.start_command(command)
    line, hook = session.take()
    page.evaluate(_WATCH_FOR, ["#app", command])
    began = time.time()
    perform(home, [hook])
    seconds = _painted_at(page) - began
    session.end_command(call, command)
    perform(home, [line, *session.take()])
    return seconds


def _open(page: Page, session: Session) -> float:
    page.evaluate(_WATCH_FOR, ["main h1", Path(session.cwd).name])
    began: float = page.evaluate(_CLICK, f"aside a.row[href*='{session.id}']")
    return _painted_at(page) - began


def _painted_at(page: Page) -> float:
    return float(page.evaluate(_WHEN_PAINTED, PATIENCE_SECONDS))


def _row(name: str, times: Sequence[float], target: int = _TARGET) -> Row:
    most, figure = milliseconds(list(times))
    return Row(name, figure, f"95% within {target} ms", most <= target)
