"""The real gate and displays on a clock that costs nothing, with boards that do as told.

These boards have none of the firmware's guards, so whatever holds here holds on the relay alone.
"""

import asyncio
import selectors
from contextlib import ExitStack, contextmanager
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from msgspec.structs import replace

from sidelight.acts import Extras
from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Text
from sidelight.frontends.board.connection import serve_connections
from sidelight.frontends.board.manager import DisplayManager
from sidelight.frontends.board.screens.relay_pages import ENROL
from sidelight.settings.store import load_settings
from sidelight.sources.claude.tools import describe
from sidelight.sources.steering import Routes, Steerer
from sidelight_fw import wire
from sidelight_layouts.capacity import capacity
from tests.support.answering import turn_on_approvals
from tests.support.drawing import panel_named
from tests.support.fast_clock import AtOnce
from tests.support.parts import Parts

WAIT = 20
_TIMED = (
    "control.held",
    "control.gate",
    "live.store",
    "frontends.board.manager",
    "frontends.board.display",
)


class _Clock(selectors.DefaultSelector):
    now = 1000.0

    def select(self, timeout=None):
        self.now += timeout or 0
        return super().select(0)


class Board:
    name = "usb"

    def __init__(self, bench, id, glass="cyd", simulated=False):
        self._bench, self._id, self._panel = bench, id, panel_named(glass)
        self.simulated = simulated
        self.paints = True  # whether it says so when it has a new card
        self.enrolment = self.view = self.task = None
        self.views = []  # all that it was ever sent

    def plug_in(self):
        call = next(self._bench.numbers)
        self._channel, self._lines = wire.Channel(call, wire.BOARD), wire.LineReader(4096)
        self._out = asyncio.Queue()
        hello = {"protocol": wire.PROTOCOL, "call": call, "id": self._id, "board": "cyd"}
        hello |= {"kind": self._panel.kind, "capacity": capacity(self._panel)}
        self._out.put_nowait(wire.hello_line(hello | {"enrolment": self.enrolment}))
        talk = serve_connections(self, lambda call: self._bench.manager.serve(call, self._id))
        self.task = self._bench.start(talk)
        self._bench.wait(0.1)
        return self

    def unplug(self):
        self.task.cancel()
        self.task = None
        self._bench.wait(0.01)

    def enrol(self):
        self.act(ENROL)
        assert self.enrolment
        self._bench.wait(6)  # its toast
        return self

    def act(self, action, card=None, after=0.7):
        self._bench.wait(after)
        self.say("act", [card or self.view["at"], action])

    def say(self, kind, payload):
        self._channel.send(kind, payload)
        self._out.put_nowait(self._channel.take_output())
        self._bench.wait(0.1)

    @property
    def toast(self):
        return self.view.get("toast", [0, None])[1]

    @property
    def actions(self):
        view = self.view
        buttons = [view.get(name, [0, None])[1] for name in ("main", "deny", "button")]
        return {*buttons, view.get("key")} - {None}

    async def read(self):
        return await self._out.get()

    async def write(self, data):
        for line in self._lines.feed(data):
            match self._channel.receive(line):
                case "view", view:
                    self.view = view
                    self.views.append(view)
                    if self.paints:
                        self._channel.send("shown", [view["at"]])
                case "set", changes:
                    self.view = wire.patched(self.view, changes)
                case "settings", settings:
                    self.enrolment = settings["enrolment"]
        self._out.put_nowait(self._channel.take_output())


class Client(Steerer):
    """An agent's client, which does as it is told."""

    def __init__(self, bench):
        self._bench = bench
        self.offers = Routes("now", prompt=True)
        self.problem, self.obeys = None, True
        self.heard = []  # (session, the prompt or None for a stop)

    def routes(self, session):
        return self.offers

    async def stop(self, session):
        await self._take(session, None)
        if self.obeys:
            self._bench.tell(ev.Finished, "interrupt", project=session.key)

    async def prompt(self, session, text):
        await self._take(session, text)
        if self.obeys:
            self._bench.begin_turn(session.key)

    async def _take(self, session, text):
        if self.problem:
            raise self.problem
        self.heard.append((session.key, text))


class Bench:
    def __init__(self, loop, now, simulators_may_answer):
        self._loop, self._now, self._tasks = loop, now, []
        self.numbers = count(1)
        self.client = Client(self)
        parts = Parts(load_settings(), self.client, simulators_may_answer=simulators_may_answer)
        self.store, self.held_requests, self.gate = parts.store, parts.held_requests, parts.gate
        self.actions, self.enrolments, self.steering = (
            parts.actions,
            parts.enrolments,
            parts.steering,
        )
        self.store.loading = False
        self.manager = DisplayManager(parts.services)

    def board(self, id="b1", **options):
        return Board(self, id, **options).plug_in()

    def set(self, **settings):
        self.store.use_settings(replace(self.store.settings, **settings))
        self.wait(0.3)

    def ask(
        self,
        command=None,
        tool="Bash",
        holds_up=False,
        id=None,
        project="shop",
        by=MAIN,
        extras=None,
        **given,
    ):
        """The task of its hook, whose result is an Answer, or None for the terminal."""
        id = id or f"r{next(self.numbers)}"
        use = describe(tool, given or {"command": command}, None)
        self.tell(ev.RequestOpened, id, use, by, project=project)
        hook = self.start(self.held_requests.wait(project, id, holds_up, extras or Extras()))
        hook.id = id
        self.wait(0.1)
        return hook

    def begin_turn(self, project="shop"):
        self.tell(ev.Prompted, f"p{next(self.numbers)}", Text("Go"), "hook", project=project)

    def tell(self, kind, *fields, project="shop"):
        seen = ev.SessionSeen(project, self._now(), project, "claude", "Claude", project=project)
        self.store.apply([seen, kind(project, self._now(), *fields)])

    def start(self, work):
        self._tasks.append(self._loop.create_task(work))
        return self._tasks[-1]

    def run(self, work, *arguments):
        """On the loop, as a front end would."""

        async def on_the_loop():
            result = work(*arguments)
            return await result if asyncio.iscoroutine(result) else result

        return self._loop.run_until_complete(on_the_loop())

    @property
    def now(self):
        return self._loop.time()

    def wait(self, seconds):
        self._loop.run_until_complete(asyncio.sleep(seconds))

    def close(self):
        for task in asyncio.all_tasks(self._loop):
            task.cancel()
        self.wait(0.1)
        for task in self._tasks:
            if not task.cancelled():
                task.result()


@contextmanager
def open_bench(simulators_may_answer=False):
    turn_on_approvals(WAIT)
    clock = _Clock()
    loop = asyncio.SelectorEventLoop(clock)
    loop.set_default_executor(AtOnce())
    loop.time = lambda: clock.now
    time = SimpleNamespace(monotonic=loop.time, time=lambda: 1_800_000_000 + clock.now)
    with ExitStack() as stack:
        stack.callback(loop.close)
        for module in _TIMED:
            stack.enter_context(patch(f"sidelight.{module}.time", time))
        bench = Bench(loop, time.time, simulators_may_answer)
        stack.callback(bench.close)
        yield bench
