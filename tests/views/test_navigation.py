from msgspec.structs import replace

from sidelight.frontends.board.screens.navigation import RETURN_AFTER, Navigator
from sidelight.frontends.board.screens.page import Context, Route
from sidelight_layouts.capacity import capacity
from sidelight_sim.scenes import NOW
from sidelight_sim.scenes.stage import HAIKU, Stage
from tests.support.glass import CYD, PAPER


class Desk:
    """A display beside one working session, with a clock that the test moves."""

    def __init__(self, home=None, follow=False, panel=CYD):
        self.stage, self.seconds = Stage(), 0.0
        self.main = self.stage.session("api", 600)
        self.main.prompt("Fix it")
        self.flow = Route("flow", self.main.session.key)
        self._follow, self._panel = follow, panel
        self._navigator = Navigator(home or Route())
        self.wait(0)

    def wait(self, seconds):
        self.seconds += seconds
        self.main.at = NOW + self.seconds
        fleet = self.stage.fleet
        ctx = Context(
            now=self.main.at,
            capacity=capacity(self._panel),
            sessions=fleet.sessions,
            timeline=fleet.timeline,
            epaper=self._panel.one_bit,
        )
        self.page = self._navigator.page(ctx, self._follow, self.seconds)
        return self.page.route.screen

    def go(self, link):
        self._navigator.touch(self.seconds)
        if link == "back":
            self._navigator.back()
        else:
            self._navigator.go(self.page.links[link] if isinstance(link, str) else link)
        return self.wait(0.1)


def test_back_retraces_screens_but_not_pages():
    desk = Desk()
    desk.main.read(*"abcdefghijklm")
    assert [desk.go(link) for link in (desk.flow, "main", "prev", "prev")] == ["flow"] + [
        "agent"
    ] * 3
    place = desk.page.route
    assert desk.go(desk.page.view["rows"][0][0]) == "call"
    desk.go("back")
    assert desk.page.route == place
    assert [desk.go("back") for _ in range(3)] == ["flow", "deck", "deck"]


def test_back_from_a_subagent_returns_to_the_agent_that_started_it():
    desk = Desk()
    child = desk.main.spawn("Explore", "Look", HAIKU)
    desk.go(desk.flow)
    desk.go(replace(desk.flow, screen="agent"))
    desk.go(desk.page.view["rows"][1][0])
    assert desk.page.route.agent == child.id
    assert desk.go("back") == "agent"
    assert not desk.page.route.agent


def test_going_from_one_agent_to_the_next_adds_nothing_to_retrace():
    desk = Desk()
    desk.main.spawn("Explore", "Look", HAIKU)
    for link in (desk.flow, replace(desk.flow, screen="agent"), "after", "after", "before"):
        desk.go(link)
    assert desk.go("back") == "flow"


def test_an_untouched_display_returns_to_the_deck():
    desk = Desk()
    desk.go(desk.flow)
    assert desk.wait(RETURN_AFTER - 1) == "flow"
    desk.go("main")
    assert desk.wait(RETURN_AFTER - 1) == "agent"
    assert desk.wait(2) == "deck"


def test_paper_is_left_longer_to_be_read():
    desk = Desk(panel=PAPER)
    desk.go(desk.flow)
    assert [desk.wait(RETURN_AFTER + 1), desk.wait(120)] == ["flow", "deck"]


def test_a_display_started_on_another_screen_returns_there():
    desk = Desk(home=Route("usage"))
    assert desk.go("back") == "deck"
    assert desk.wait(RETURN_AFTER + 1) == "usage"


def test_a_request_brings_the_deck_back_but_not_from_under_a_finger():
    desk = Desk()
    desk.go(desk.flow)
    desk.main.ask("Bash", command="ls")
    assert desk.wait(1) == "flow"
    assert desk.wait(10) == "deck"
    desk.go(desk.flow)
    assert desk.wait(11) == "flow"  # once is enough
    desk.main.ask("Bash", command="pwd")
    assert desk.wait(1) == "deck"


def test_a_request_that_was_on_the_deck_does_not_bring_it_back():
    desk = Desk()
    desk.go(Route(filter="live"))
    desk.main.ask("Bash", command="ls")
    desk.wait(1)
    desk.go(desk.flow)
    assert desk.wait(11) == "flow"


def test_new_subagents_are_followed_only_by_choice_and_never_on_paper():
    for options, screen in (
        ({"follow": True}, "agent"),
        ({"follow": False}, "deck"),
        ({"follow": True, "panel": PAPER}, "deck"),
    ):
        desk = Desk(**options)
        desk.main.spawn("Explore", "Look", HAIKU)
        assert desk.wait(2) == screen


def test_following_moves_on_to_the_newest_subagent_and_then_home():
    desk = Desk(follow=True)
    for _ in range(2):
        child = desk.main.spawn("Explore", "Look", HAIKU)
        desk.wait(2)
        assert desk.page.route.agent == child.id
        desk.wait(20)
    desk.wait(1)
    assert desk.wait(RETURN_AFTER + 1) == "deck"


def test_following_never_hides_a_request_or_interrupts_a_reader():
    waiting, reading = Desk(follow=True), Desk(follow=True)
    waiting.main.ask("Bash", command="ls")
    reading.go(Route("usage"))
    for desk in (waiting, reading):
        desk.main.spawn("Explore", "Look", HAIKU)
    assert (waiting.wait(2), reading.wait(2)) == ("deck", "usage")


def test_subagents_from_before_the_display_came_are_not_followed():
    desk = Desk(follow=True)
    desk.main.until(300).spawn("Explore", "Look", HAIKU)
    assert desk.wait(1) == "deck"


def test_a_screen_whose_session_goes_says_so_and_leads_back():
    desk = Desk()
    desk.go(desk.flow)
    desk.stage.fleet.drop({desk.flow.session})
    desk.wait(1)
    assert desk.page.view["title"] == "Session gone"
    assert desk.go("back") == "deck"
