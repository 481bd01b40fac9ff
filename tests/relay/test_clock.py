import time

from sidelight.fleet import events as ev
from sidelight.fleet.model import Text
from sidelight.live.store import FleetStore
from sidelight.settings.schema import Settings


def test_a_line_read_just_after_the_clock_was_set_back_is_the_newest(monkeypatch):
    store, now = FleetStore(Settings()), time.time()
    seen = ev.SessionSeen("s", now - 9, "s", "claude", "Claude", "file")
    store.apply([seen, ev.Prompted("s", now - 9, "p1", Text("One"), "file")])
    store.apply([ev.Finished("s", now - 5, "stop")])
    store.tick()
    monkeypatch.setattr(time, "time", lambda: now - 3600)
    store.apply([ev.Prompted("s", now - 3600, "p2", Text("Two"), "file")])
    store.tick()
    assert store.fleet.sessions["s"].state == "working"
