"""What the user can do about a session or a request, in words. Only what would work is listed."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from sidelight.acts import Act, Answer, Controls, Grant, Offer, Prompt, SessionAction, Stop
from sidelight.content.exact import visible
from sidelight.content.parts import Block
from sidelight.content.request import FullRequest
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import LIVE, is_reachable
from sidelight.content.text import one_line

GO = "Go to terminal"
_SCOPES = {
    "session": ("session", "in this session"),
    "process": ("this run", "until the client quits"),
    "project": ("project", "in this project from now on"),
}
_STOPS = {"now": "Ends its turn now", "next_tool": "It can only stop at its next tool"}
_SENDS = {"now": ("Send", "Starts a turn now"), "queued": ("Queue", "Sent when its turn ends")}


class Choice(Struct, kw_only=True):
    id: str  # short, and unique in its list
    label: str
    note: str = ""
    state: str | None = None  # for its mark
    act: Act | SessionAction | None = None  # without one, it only tells of something
    verb: str = ""  # of one that wants confirming: "Send", "Stop", "approve"
    blocks: list[Block] = []  # of a grant: show them in full, as `acts.grant_subject`


def session_choices(snapshot: Snapshot, key: str, controls: Controls | None = None) -> list[Choice]:
    session, choices = snapshot.session(key), []
    if is_reachable(session):
        choices.append(Choice(id="go", label=GO, act=SessionAction("go", key)))
    if controls:
        choices += _steering(key, controls, snapshot.privacy)
    if session.dismissed:
        act = SessionAction("undismiss", key)
        choices.append(Choice(id="undismiss", label="Put back on the deck", act=act))
    elif session.state not in LIVE:
        act, note = SessionAction("dismiss", key), "Off the deck until it has news"
        choices.append(Choice(id="dismiss", label="Dismiss", note=note, act=act))
    if session.muted:
        return [*choices, Choice(id="unmute", label="Unmute", act=SessionAction("unmute", key))]
    act, note = SessionAction("mute", key), "No sounds or notices from it"
    return [*choices, Choice(id="mute", label="Mute", note=note, act=act)]


def request_choices(request: FullRequest, offer: Offer | None) -> list[Choice]:
    """Besides a plain allow and deny."""
    if request.obstacle == "offline":
        return []
    choices = [Choice(id="go", label=GO, act=SessionAction("go", request.session))]
    if offer is None:
        return choices
    deny = Answer(request.session, request.id, "deny", subject=offer.subject)
    if offer.can_allow and not request.obstacle:
        allows = (replace(deny, verdict="allow", grant=grant) for grant in offer.extras.grants)
        choices += [_grant(f"g{n}", act, act.grant) for n, act in enumerate(allows) if act.grant]
    if offer.extras.stop:
        act, note = replace(deny, stop=True), "Ends its turn too"
        choices.append(Choice(id="halt", label="Deny and stop", note=note, state="failed", act=act))
    for number, reason in enumerate(offer.reasons):
        act, said = replace(deny, reason=reason), one_line(reason)
        choices.append(Choice(id=f"r{number}", label=f"Deny: “{said}”", state="failed", act=act))
    if offer.deadline is not None:
        act, note = replace(deny, verdict="terminal"), "Shows its prompt there now"
        choices.append(Choice(id="terminal", label="Use terminal", note=note, act=act))
    return choices


def steering_note(controls: Controls | None) -> str:
    """What is still to happen to a session, for wherever it is shown."""
    if controls and controls.stopping:
        return "stopping"
    return f"{len(controls.queue)} queued" if controls and controls.queue else ""


def _grant(id: str, act: Answer, grant: Grant) -> Choice:
    lines = [visible(line, is_code=True) for line in grant.text.split("\n")]
    text, (scope, in_full) = "\n".join(lines), _SCOPES[grant.scope]
    if grant.kind == "mode":
        label, note, verb = f"Approve: {lines[0]}", " · ".join(lines[1:]), "approve"
        blocks = [Block("heading", f"Approve, and {in_full} use"), Block("code", text)]
    else:
        label, note, verb = f"Always allow ({scope})", " · ".join(lines), "always allow"
        blocks = [Block("heading", f"Always allow, {in_full}"), Block("code", text)]
    return Choice(id=id, label=label, note=note, state="done", act=act, verb=verb, blocks=blocks)


def _steering(key: str, controls: Controls, privacy: bool) -> Iterator[Choice]:
    if controls.stopping:
        yield Choice(id="stopping", label="Stopping", note="At its next tool", state="working")
    elif controls.stop:
        stop, note = Stop(key, controls.subject), _STOPS[controls.stop]
        yield Choice(id="stop", label="Stop", note=note, state="failed", act=stop, verb="Stop")
    for queued in controls.queue:
        yield Choice(
            id=f"q{queued.id[:12]}",
            label=f"Queued: “{one_line(queued.text)}”"
            if queued.text and not privacy
            else "Queued prompt",
            note="Choose it to cancel it",
            state="working",
            act=SessionAction("cancel_prompt", key, queued.id),
        )
    for number, text in enumerate(controls.prompts if controls.prompt else ()):
        verb, note = _SENDS[controls.prompt or "now"]
        act = Prompt(key, controls.subject, text)
        yield Choice(id=f"p{number}", label=f"“{one_line(text)}”", note=note, act=act, verb=verb)
