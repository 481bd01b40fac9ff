"""What the relay costs while nothing happens, with a long history and every front end."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from benchmarks.rigs.agents import open_sessions
from benchmarks.rigs.history import History
from benchmarks.rigs.processes import SIDELIGHT, Relay, relay_process, run, until
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rigs.terminal import in_terminal
from benchmarks.rows import Row
from sidelight.history.tasks import Filter, count_tasks
from sidelight.settings.store import update_settings
from sidelight.setup import streamdeck
from tests.streamdeck.app import CLASSIC
from tests.streamdeck.test_plugin import RunningApp
from tests.support.simulated import simulated
from tests.support.web import chromium, sign_in_link, turn_on_page

_TRANSCRIPTS = 5000


def measure(quick: bool = False) -> list[Row]:
    seconds = 15 if quick else 120  # the longest of the relay's cycles: its sweep of every file
    with scratch_home() as home:
        history = History()
        for _ in range(_TRANSCRIPTS):
            history.write_session(home / "claude", mean_responses=2)
        open_sessions(home, 5)
        _set_up_front_ends()
        with simulated("cyd") as board, relay_process("--port", board.port) as relay:
            relay.get("/v1/state")  # answers once the files are read
            board.wait_for_view()
            until(lambda: count_tasks(Filter()) >= _TRANSCRIPTS)  # it is not idle until then
            rows = _rows("Relay idle, every front end set up, a display on", relay, seconds)
            with _other_screens():
                name = "The same with the page, `watch` and a Stream Deck open too"
                return rows + _rows(name, relay, seconds)


def _set_up_front_ends() -> None:
    turn_on_page()
    update_settings(
        {
            ("web", "phones"): True,
            ("web", "host"): "127.0.0.1",
            ("notices", "desktop"): True,
            ("notices", "command"): ["cat"],
            ("notices", "ntfy"): "http://127.0.0.1:9/topic",
        }
    )
    streamdeck.places()[-1][1].parents[1].mkdir(parents=True)
    run([*SIDELIGHT, "streamdeck", "install"])


@contextmanager
def _other_screens() -> Iterator[None]:
    with ExitStack() as stack:
        page = stack.enter_context(chromium()).new_page()
        page.goto(sign_in_link())
        page.get_by_text("live-4").first.wait_for()
        stack.enter_context(in_terminal("watch")).time(lambda: None, "live-4")
        deck = stack.enter_context(RunningApp(CLASSIC).running(streamdeck.places()[-1][1]))
        until(lambda: len(set(deck.images.values())) > 5)
        yield


def _rows(name: str, relay: Relay, seconds: int) -> list[Row]:
    time.sleep(20)  # the file watch slows after 15
    before = relay.cpu_seconds
    time.sleep(seconds)
    percent, megabytes = (relay.cpu_seconds - before) / seconds * 100, relay.megabytes
    return [
        Row(f"{name}, CPU", f"{percent:.2f}% of a core", "under 0.5%", percent < 0.5),
        Row(f"{name}, memory", f"{megabytes:.0f} MB", "under 70 MB", megabytes < 70),
    ]
