"""The relay's side of a deck, with the real gate, on a clock that costs nothing."""

import json
from types import SimpleNamespace

import msgspec
import pytest

from sidelight.control import enrolment
from sidelight.frontends.base import Options, Services
from sidelight.frontends.streamdeck import drawing
from sidelight.frontends.streamdeck.connection import Connection
from sidelight.frontends.streamdeck.faces import Text
from sidelight.frontends.streamdeck.protocol import KIND, VERSION, Message
from sidelight.live.notices import Notices
from tests.requests.bench import open_bench
from tests.streamdeck.app import CLASSIC, App


class Deck(App):
    """The app and the plugin together, and a user who reads the keys."""

    def __init__(self, bench, faces, type, enrolled, only):
        super().__init__(type)
        self._bench, self._faces = bench, faces
        self.reads = True  # whether the app gets round to what it is sent
        self.unread_mark = None
        if enrolled:
            self.settings = {"secrets": {self.id: "kept"}}
            enrolment.enrol(KIND, self.id, "Deck", "kept")
            bench.run(bench.enrolments.reload)
        store = bench.store
        services = Services(store, Notices(store), bench.gate, bench.actions, Options())
        self.connection = Connection(services, self._send)
        self.task = bench.start(self.connection.run())
        self.say({"event": "hello", "version": VERSION, "context": "plugin"})
        self.say(self.plugged_in(), self.saved())
        placed = self.keys + self.dials if only is None else only
        self.say(*(self.about("willAppear", key) for key in placed))
        bench.wait(1)

    def say(self, *messages):
        for message in messages:
            data = json.dumps({"at": self._bench.now, **message})
            self._bench.run(self.connection.receive, msgspec.json.decode(data, type=Message))
        self._bench.wait(0.01)

    def face(self, key):
        return self._faces[self.images[key]]

    def lines(self, key):
        return [op.text for op in self.face(key).ops if isinstance(op, Text)]

    def text(self, key):
        return " ".join(self.lines(key))

    def find(self, words):
        """The first key that says this, or None."""
        return next((key for key in self.keys if words in self.text(key)), None)

    def page(self):
        """The rows of a request's text, each read across the keys or the strip."""
        rows = {}
        for key in self.dials or self.keys:
            for op in self.face(key).ops:
                if isinstance(op, Text) and op.font.name.startswith("mono"):
                    band = 0 if self.dials else key // self.model.columns
                    rows[band, op.y] = rows.get((band, op.y), "") + op.text
        return [rows[at] for at in sorted(rows)]

    def press(self, key, seconds=0.1, after=0.6):
        """`key` is its number or its words. `after` is how long the user looks first."""
        self._bench.wait(after)
        number = self.find(key) if isinstance(key, str) else key
        assert number is not None, f"no {key!r} in {[self.text(it) for it in self.keys]}"
        self.down(number)
        self._bench.wait(seconds)
        self.up(number)

    def hold(self, key, after=0.6):
        self.press(key, 1.2, after)

    def down(self, key):
        self.say(self.about("keyDown", key))

    def up(self, key):
        self.say(self.about("keyUp", key))

    def turn(self, ticks, dial="d0", after=0.4):
        self._bench.wait(after)
        self.say(self.about("dialRotate", dial, ticks=ticks))

    def read_on(self):
        """Every row from here to the end."""
        rows = self.page()
        while self.find("More") is not None:
            self.press("More")
            rows += self.page()
        return rows

    async def _send(self, message):
        if message["event"] != "mark":
            self.hear(message)
        elif self.reads:
            self.connection.receive(msgspec.convert(message, Message))
        else:
            self.unread_mark = message


@pytest.fixture
def bench(monkeypatch):
    """`bench.deck()` plugs one in."""
    faces, draw = {}, drawing.data_uri

    def draw_and_note(face):
        faces[image := draw(face)] = face
        return image

    def deck(type=CLASSIC, enrolled=True, only=None):
        return Deck(bench, faces, type, enrolled, only)

    with open_bench() as bench:
        time = SimpleNamespace(monotonic=lambda: bench.now)
        for module in ("keypad", "connection"):
            monkeypatch.setattr(f"sidelight.frontends.streamdeck.{module}.time", time)
        monkeypatch.setattr(drawing, "data_uri", draw_and_note)
        bench.deck = deck
        yield bench
