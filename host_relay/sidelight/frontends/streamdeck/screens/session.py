"""One session, and what can be done about it."""

from msgspec.structs import replace

from sidelight.acts import Answer, Part, Prompt, SessionAction, Stop, prompt_subject
from sidelight.content import deck
from sidelight.content.actions import Choice, request_choices, session_choices
from sidelight.content.exact import visible
from sidelight.content.names import session_names
from sidelight.content.parts import Block, Missing
from sidelight.content.request import full_request
from sidelight.frontends.streamdeck.faces import button, fits
from sidelight.frontends.streamdeck.screens import request
from sidelight.frontends.streamdeck.screens.frames import (
    Pager,
    back_key,
    go_key,
    hold_key,
    listing,
)
from sidelight.frontends.streamdeck.screens.home import session_face, with_strip
from sidelight.frontends.streamdeck.screens.screen import Context, Key, Route, Screen, in_front


def opened(ctx: Context, route: Route) -> Screen:
    """Its request if it has one, by preference the one that holds up the agent."""
    ids = [it.id for it in ctx.snapshot.session(route.session).requests]
    if id := next((id for id in (*ctx.offers, *ids) if id in ids), None):
        return request.reading(ctx, Route("request", route.session, id))
    return options(ctx, Route("options", route.session))


def options(ctx: Context, route: Route) -> Screen:
    key, snapshot, controls = route.session, ctx.snapshot, ctx.controls(route.session)
    choices, back = session_choices(snapshot, key, controls), Route()
    parts = [Part(controls.subject)] if controls else []
    if route.request:
        offer, back = ctx.offers.get(route.request), Route("request", key, route.request)
        choices = request_choices(full_request(snapshot, key, route.request), offer) + choices
        parts += [in_front(offer.subject)] if offer else []
    items = [_key(ctx, route, choice) for choice in {it.id: it for it in choices}.values()]
    rows = deck.deck_page(snapshot, None, 0, len(snapshot.sessions))
    if row := next((row for row in rows if row.key == key), None):
        face = session_face(ctx, row, list(session_names(snapshot).values()))
        items.insert(0, Key(face, Route("session", key) if row.requests else None))
    screen = listing(ctx, route, back, items)
    holds = (it.hold for it in screen.keys.values())  # a prompt's key holds all of its text
    screen.parts = (*parts, *(Part(prompt_subject(it)) for it in holds if isinstance(it, Prompt)))
    return with_strip(ctx, screen)


def prompt(ctx: Context, route: Route) -> Screen:
    """A saved prompt that is too long for its key."""
    choices = session_choices(ctx.snapshot, route.session, ctx.controls(route.session))
    choice = next((it for it in choices if it.id == route.item), None)
    if not (choice and isinstance(act := choice.act, Prompt)):
        raise Missing("No such prompt")
    name = session_names(ctx.snapshot)[route.session].text
    text = "\n".join(map(visible, act.text.split("\n")))
    blocks = [Block("heading", f"{choice.verb} for {name}"), Block("prose", text)]
    pager, subject = Pager(ctx, route, blocks), prompt_subject(act)
    back = back_key(ctx, Route("options", route.session, route.request))
    if pager.obstacle:
        return pager.screen(back, [go_key(ctx, route.session, pager.obstacle)])
    send = pager.leading_to(hold_key(ctx, choice.verb.lower(), act), subject)
    return pager.screen(back, [send], (), Part(act.subject), pager.part(subject))


def _key(ctx: Context, route: Route, choice: Choice) -> Key:
    act, label, style = choice.act, choice.label, ctx.style
    if choice.id == "go":
        return go_key(ctx, route.session)
    if isinstance(act, Stop):
        return Key(button(style, "Hold to stop", choice.state), hold=act)
    if isinstance(act, Prompt):
        note = f"hold: {choice.verb.lower()}"
        note = note if style.body.width(note) <= style.room else "hold"
        if label[1:-1] == act.text and fits(style, label, note):
            return Key(button(style, label, note=note), hold=act)
        return Key(button(style, label), replace(route, screen="prompt", item=choice.id, page=0))
    if isinstance(act, Answer) and act.grant:
        reading = replace(route, screen="grant", item=choice.id, page=0)
        return Key(button(style, label, choice.state), reading)
    cancels = isinstance(act, SessionAction) and act.kind == "cancel_prompt"
    return Key(button(style, label, choice.state, "cancel" * cancels), act)
