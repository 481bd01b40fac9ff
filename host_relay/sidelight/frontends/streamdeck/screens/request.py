"""A request: all of its text, page by page, and then the hold that allows it."""

from msgspec.structs import replace

from sidelight.acts import Answer, Offer, grant_subject
from sidelight.content.actions import request_choices
from sidelight.content.parts import Block
from sidelight.content.request import FullRequest, chosen_options, full_request
from sidelight.frontends.streamdeck.faces import button
from sidelight.frontends.streamdeck.screens.frames import (
    FEWEST_KEYS,
    Pager,
    back_key,
    go_key,
    hold_key,
    listing,
)
from sidelight.frontends.streamdeck.screens.screen import Context, Key, Route, Screen, in_front
from sidelight_layouts.font import BACK, MENU, NEXT

_WHY_NOT = {"hidden": "private", "too_long": "too long", "offline": "no news"}


def reading(ctx: Context, route: Route) -> Screen:
    request, offer = _find(ctx, route)
    pager = Pager(ctx, route, _blocks(request, on_strip=len(ctx.dials) > 1))
    options = Route("options", request.session, request.id)
    back, spare = back_key(ctx, Route()), [Key(button(ctx.style, "Options", MENU), options)]
    if len(pager.buttons) <= FEWEST_KEYS and offer:
        back = Key(button(ctx.style, "Back", BACK, "hold: more"), Route(), options)
    if not (offer and offer.can_allow) or request.obstacle or pager.obstacle:
        why_not = _WHY_NOT.get(request.obstacle or "", pager.obstacle)
        ends = [go_key(ctx, request.session, why_not if ctx.can_answer else "view only")]
        if len(pager.pages) > 1:
            spare.append(pager.leading_to(Key(ctx.style.face())))
        if not offer:
            return pager.screen(back, ends, spare[::-1])
        # What is on the keys is not all of it, so it must not count as read.
        return pager.screen(
            back, [_deny(ctx, request, offer), *ends], spare, in_front(offer.subject)
        )
    if request.questions:
        last = Key(button(ctx.style, "Answer", NEXT), Route("question", route.session, request.id))
    else:
        allow = Answer(request.session, request.id, "allow", subject=offer.subject)
        last = hold_key(ctx, request.verb, allow)
    ends = [_deny(ctx, request, offer), pager.leading_to(last, offer.subject)]
    spare.append(go_key(ctx, request.session))
    return pager.screen(back, ends, spare, pager.part(offer.subject))


def granting(ctx: Context, route: Route) -> Screen:
    """The exact rule or mode. Its hold needs the request to have been read as well."""
    request, offer = _find(ctx, route)
    choice = next((it for it in request_choices(request, offer) if it.id == route.item), None)
    if not (offer and choice and isinstance(act := choice.act, Answer) and act.grant):
        return reading(ctx, Route("request", route.session, route.request))
    pager, subject = Pager(ctx, route, choice.blocks), grant_subject(offer.subject, act.grant)
    back = back_key(ctx, Route("options", route.session, route.request))
    if pager.obstacle:
        return pager.screen(back, [go_key(ctx, route.session, pager.obstacle)])
    last = hold_key(ctx, choice.verb, act)
    if not ctx.has_seen(offer.subject):
        face = button(ctx.style, "Read the request first")
        last = Key(face, Route("request", route.session, route.request))
    return pager.screen(back, [pager.leading_to(last, subject)], (), pager.part(subject))


def choosing(ctx: Context, route: Route) -> Screen:
    """A key for each option of the next question, and at the end what was picked."""
    request, offer = _find(ctx, route)
    start = Route("request", route.session, route.request)
    if not (offer and request.questions and ctx.has_seen(offer.subject)):
        return reading(ctx, start)
    if len(route.choices) >= len(request.questions):
        return _sending(ctx, route, request, offer)
    question, items = request.questions[len(route.choices)], []
    onward = replace(route, page=0, picks=())
    for number, (label, _) in enumerate(question.options):
        tap = replace(onward, choices=(*route.choices, (number,)))
        if question.multiple:
            tap = replace(route, picks=tuple(sorted({*route.picks} ^ {number})))
        fill = "working" if number in route.picks else "card"
        items.append(Key(button(ctx.style, f"{number + 1}. {label}", fill=fill), tap))
    if question.multiple:
        done = replace(onward, choices=(*route.choices, route.picks)) if route.picks else None
        items.append(Key(button(ctx.style, "Done" if done else "Pick any", "done"), done))
    screen = listing(
        ctx, route, start, [Key(button(ctx.style, question.text, fill="background")), *items]
    )
    screen.parts = (in_front(offer.subject),)
    return screen


def _sending(ctx: Context, route: Route, request: FullRequest, offer: Offer) -> Screen:
    blocks = chosen_options(request, route.choices)
    pager, subject = Pager(ctx, route, blocks), f"{offer.subject} {route.choices}"
    back = back_key(ctx, Route("question", route.session, route.request))
    if pager.obstacle:
        return pager.screen(back, [go_key(ctx, route.session, pager.obstacle)])
    answer = Answer(request.session, request.id, "allow", route.choices, offer.subject)
    send = pager.leading_to(hold_key(ctx, request.verb, answer), subject)
    return pager.screen(back, [send], (), in_front(offer.subject), pager.part(subject))


def _find(ctx: Context, route: Route) -> tuple[FullRequest, Offer | None]:
    request = full_request(ctx.snapshot, route.session, route.request)
    return request, None if request.obstacle == "offline" else ctx.offers.get(request.id)


def _deny(ctx: Context, request: FullRequest, offer: Offer) -> Key:
    deny = Answer(request.session, request.id, "deny", subject=offer.subject)
    return Key(button(ctx.style, "Deny", "failed"), deny)


def _blocks(request: FullRequest, on_strip: bool) -> list[Block]:
    title = filter(None, (request.name.text, request.tool, request.agent))
    blocks = [Block("heading", (" · " if on_strip else " ").join(title))]
    if not request.questions:
        return blocks + request.blocks
    blocks += [block for block in request.blocks if block.style == "field"]
    for question in request.questions:
        blocks.append(Block("prose", question.text))
        for number, (label, note) in enumerate(question.options, 1):
            blocks += [Block("heading", f"{number}. {label}"), *[Block("note", note)] * bool(note)]
    return blocks
