import time
from array import array
from datetime import datetime
from itertools import pairwise

import pytest

from sidelight.fleet import events as ev
from sidelight.fleet.model import Text
from sidelight.frontends.board.announcer import TONES, Announcer, Speaker
from sidelight.frontends.board.connection import Connection, Hello
from sidelight.frontends.board.display import Display
from sidelight.frontends.board.manager import DisplayManager
from sidelight.live.notices import is_quiet
from sidelight.settings.schema import DisplaySettings, NoticeSettings, Settings
from tests.support.parts import Parts
from tests.support.relay import relay_process, until
from tests.support.simulated import simulated


class Unplugged:
    name, simulated = "usb", False


class Listener(Display):
    def __init__(self, manager, id="a", **hello):
        super().__init__(Connection(Unplugged(), Hello(1, 1, id, **hello)), manager)
        self.toasts, self.tones = [], []
        manager.displays[self] = "port"

    def toast(self, state, text, seconds=4, is_notice=False):
        self.toasts.append(text)

    def post(self, kind, payload):
        self.tones.append(payload)


class Office:
    def __init__(self, **notices):
        parts = Parts(Settings(notices=NoticeSettings(**notices)))
        self.store, self.notices, self.manager = (
            parts.store,
            parts.notices,
            DisplayManager(parts.services),
        )
        self.display = Listener(self.manager, buzzer=True)
        self.speaker = []
        self.announcer = Announcer(self.manager, self.speaker.append)
        self.now = time.time() + 1

    def tell(self, kind, *fields, key="shop", ago=0, **named):
        at = self.now - ago
        seen = ev.SessionSeen(key, at, key, "claude", "Claude", project=key)
        self.store.apply([seen, kind(key, at, *fields, **named)])

    def prompt(self, **named):
        self.tell(ev.Prompted, str(self.now), Text("Go"), "hook", **named)

    def wait(self, seconds):
        with self.notices.listening(self.announcer.hear):
            for _ in range(int(seconds * 4)):
                self.now += 0.25
                self.store.fleet.tick(self.now)
                self.notices.look(self.now)
                self.announcer.sound_if_due(self.now)
        return self.display.toasts


def run_a_batch(office):
    office.prompt()
    for number in range(15):
        office.tell(ev.AgentSeen, f"a{number}", "Explore", background=True)
        office.tell(ev.Started, f"a{number}")
    office.wait(1)
    office.tell(ev.Finished, "stop")
    office.wait(236)
    for number in range(15):
        office.wait(1)
        office.tell(ev.Finished, "stop" if number else "refusal", f"a{number}")
    return office.wait(30)


def test_a_batch_is_announced_once_at_its_real_end():
    office = Office()
    assert run_a_batch(office) == [
        "shop: Explore refused",
        "shop done · 1 refused · 15 agents · 4m 12s",
    ]
    assert (office.display.tones, office.speaker) == ([TONES["failed"], TONES["done"]], [])


@pytest.mark.parametrize(("mode", "count"), [("every-agent", 16), ("errors", 1), ("off", 0)])
def test_modes(mode, count):
    office = Office(mode=mode)
    assert len(run_a_batch(office)) == count
    assert office.notices.are_on == (mode != "off")


def test_tool_calls_raise_nothing_and_queued_requests_raise_one():
    office = Office()
    office.prompt()
    for number in range(200):
        office.tell(ev.CallStarted, str(number), ev.ToolUse("Bash"))
        office.tell(ev.CallEnded, str(number), "failed")
        assert office.wait(0.25) == []
    for id in "ab":
        office.tell(ev.RequestOpened, id, ev.ToolUse("Bash"))
        office.wait(5)
    office.tell(ev.RequestClosed, "a")
    assert office.wait(5) == ["shop needs you"]


def test_notices_merge_tones_keep_apart_and_the_error_wins():
    office = Office()
    office.tell(ev.Finished, "stop", key="blog")
    office.tell(ev.Finished, "error", key="infra")
    assert office.wait(1) == ["infra failed · 1 more"]
    office.tell(ev.Finished, "refusal", key="docs")
    office.wait(1)
    office.tell(ev.Finished, "stop", key="shop")
    office.wait(1)
    assert len(office.display.tones) == 1
    office.wait(10)
    assert office.display.tones == [TONES["failed"]] * 2


def test_history_and_repeats_raise_none():
    office = Office()
    office.tell(ev.Finished, "error", key="before the relay", ago=5)
    office.wait(100)
    office.tell(ev.Finished, "error", key="old", ago=60)
    office.tell(ev.LimitRead, 300, 95, None, ago=60)
    office.tell(ev.Finished, "stop", key="blog")
    office.wait(2)
    office.store.fleet.drop({"blog"})
    office.wait(1)
    office.tell(ev.Finished, "stop", key="blog", ago=3)
    assert office.wait(30) == ["blog done"]


def test_a_limit_is_announced_once_when_it_is_nearly_used():
    office = Office()
    for used in (80, 91, 95):
        office.tell(ev.LimitRead, 300, used, None)
        office.wait(5)
    assert office.display.toasts == ["Claude 5h at 91%"]


def test_filters_e_paper_and_a_desk_without_a_buzzer():
    office = Office()
    office.store.settings.displays["left"] = DisplaySettings(id="a", projects=["blog"])
    paper = Listener(office.manager, "b", kind="epaper")
    office.tell(ev.Finished, "stop")
    assert office.wait(2) == paper.toasts == office.display.tones == paper.tones == []
    assert office.speaker == [TONES["done"]]


def test_sound_off_and_quiet_hours():
    mute, night = Office(sound=False), Office(quiet_hours="00:00-24:00")
    for office in (mute, night):
        office.tell(ev.Finished, "stop")
        office.wait(2)
        assert office.display.tones == []
    assert (mute.display.toasts, night.display.toasts, night.notices.are_on) == (
        ["shop done"],
        [],
        False,
    )
    moments = [datetime(2026, 1, 1, *at) for at in ((21, 59), (22, 0), (7, 29), (7, 30))]
    assert [is_quiet("22:00-07:30", moment) for moment in moments] == [False, True, True, False]


def test_the_computer_plays_the_pitch(home, monkeypatch):
    recording = home / "sound.raw"
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(recording))
    speaker = Speaker()
    speaker.play([(440, 100)])

    def cycles():
        try:
            data = recording.read_bytes()
        except OSError:  # not there yet or, on Windows, still being written
            return 0
        return sum(a < 0 <= b for a, b in pairwise(array("h", data[: len(data) // 2 * 2])))

    until(lambda: cycles() == 44)
    speaker.stop()


@pytest.mark.slow
def test_a_board_shows_the_toast_lights_its_led_and_plays_the_tone():
    with relay_process() as relay, simulated("cyd", relay=relay.client) as board:
        board.settle()
        heard, pwm = [], board.circuit.pwm
        board.circuit.pwm = lambda *setting: (pwm(*setting), heard.append(board.circuit.tone))
        relay.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make"})
        board.wait_until(lambda: 1175 in heard, "the tone")
        assert "shop-api needs you" in repr(board.wire.to_board)
        board.wait_until(lambda: board.circuit.led == (255, 255, 0), "amber")
        board.wait_until(lambda: not board.circuit.tone and "toast" not in board.view, "quiet")
