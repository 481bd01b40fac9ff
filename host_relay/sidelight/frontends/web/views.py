"""What the page is sent: content's screens, each with what the gate offers there."""

from collections.abc import Mapping

from msgspec import Struct

from sidelight.acts import Answer, Controls, Offer, Prompt, Stop, grant_subject
from sidelight.api.screen_stream import Slot
from sidelight.content import deck
from sidelight.content.actions import Choice, request_choices, session_choices, steering_note
from sidelight.content.parts import Link
from sidelight.content.request import FullRequest, request_queue
from sidelight.content.screens import AnyScreen
from sidelight.content.session import Activity, Overview, activity
from sidelight.content.snapshot import Snapshot


class View(Struct):
    screen: AnyScreen
    choices: list[Choice] = []
    subjects: dict[str, str] = {}  # by choice: what must be shown before it is pressed
    offer: Offer | None = None
    controls: Controls | None = None
    note: str = ""
    activity: Activity | None = None

    def all_subjects(self) -> set[str]:
        own = (about.subject for about in (self.offer, self.controls) if about)
        return {*own, *self.subjects.values()}


class Status(Struct):
    """What the page shows around every screen."""

    headline: deck.Headline
    requests: list[Link]  # most urgent first
    privacy: bool
    away: bool
    can_act: bool
    can_answer: bool
    why_not: str
    device: str


def view_of(
    snapshot: Snapshot,
    slot: Slot,
    offers: Mapping[str, Offer],
    controls: Mapping[str, Controls],
    can_act: bool,
) -> View:
    screen = slot.screen(snapshot)
    view, key = View(screen), slot.link.session
    if isinstance(screen, FullRequest):
        view.offer = offers.get(screen.id)
        view.choices = request_choices(screen, view.offer)
    elif key and key in snapshot.sessions:
        view.controls = controls.get(key)
        view.choices = session_choices(snapshot, key, view.controls)
        view.note = steering_note(view.controls)
        view.activity = activity(snapshot, key) if isinstance(screen, Overview) else None
    if not can_act:
        view.choices = []
    view.subjects = {it.id: subject for it in view.choices if (subject := _subject(it))}
    return view


def request_links(snapshot: Snapshot, offers: Mapping[str, Offer]) -> list[Link]:
    queue = request_queue(snapshot, offers)
    return [Link("request", session.key, item=request.id) for session, request in queue]


def _subject(choice: Choice) -> str | None:
    act = choice.act
    if isinstance(act, Answer) and act.grant:
        return grant_subject(act.subject, act.grant)
    return act.subject if isinstance(act, Answer | Stop | Prompt) else None
