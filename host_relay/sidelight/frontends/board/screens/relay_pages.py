"""What the relay itself has to say to a display, apart from the fleet."""

from sidelight import acts
from sidelight.fleet.model import State
from sidelight.frontends.board.screens.page import Page, Route
from sidelight.frontends.marks import state_index

ENROLMENT = Route("enrolment")
ENROL = "!enrol"


def invitation() -> Page:
    view = {
        "shape": "notice",
        "state": state_index(State.NEEDS_YOU),
        "title": "Answer from here?",
        "lines": ["This display could then allow your agents' requests."],
        "button": ["Hold to enrol", ENROL],
        "back": 1,
    }
    return Page(view=view, route=ENROLMENT, parts=(acts.Part(acts.ENROLMENT),))


def mismatch(board_is_older: bool) -> Page:
    title, fix = (
        ("Update this display", "Run sidelight flash")
        if board_is_older
        else ("Update the relay", "This display is newer than Sidelight on your computer.")
    )
    view = {"shape": "notice", "state": None, "title": title, "lines": [fix]}
    return Page(view=view, route=Route("mismatch"))
