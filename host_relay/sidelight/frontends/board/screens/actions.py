"""What can be done about a session, and the question before an agent is stopped or prompted."""

from collections.abc import Callable

from msgspec.structs import replace

from sidelight.acts import Part, Prompt, SessionAction
from sidelight.content.actions import Choice, session_choices
from sidelight.content.text import one_line
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.marks import state_index
from sidelight.frontends.board.screens.page import Page, Route, View
from sidelight.frontends.board.screens.sheet import Sheet, drawable
from sidelight_layouts.font import NEXT
from sidelight_layouts.shapes.list import BARE, CODE


def build(sheet: Sheet) -> Page:
    key, ctx = sheet.session("session"), sheet.ctx
    choices = session_choices(ctx, key, ctx.controls.get(key))
    if asked := next((it for it in choices if it.id == sheet.route.item and it.verb), None):
        return _confirmation(sheet, asked, key)
    sheet.route = replace(sheet.route, item=None)
    view = choice_list(sheet, choices, lambda id: Route("actions", key, item=id, deeper=True))
    page = sheet.finish(view, sheet.session_name(key))
    return replace(page, urgent=(page.urgent, choices))


def choice_list(sheet: Sheet, choices: list[Choice], confirm: Callable[[str], Route]) -> View:
    """`confirm` gives the route for a choice that is not taken at once."""
    listing = Listing(sheet)

    def row(choice: Choice) -> Row:
        action = None
        if choice.verb:
            action = sheet.link(choice.id, confirm(choice.id))
        elif choice.act:
            guard = "" if isinstance(choice.act, SessionAction) else "?"
            action = sheet.link(guard + choice.id, choice.act)
        return Row(
            action=action,
            style=CODE * bool(choice.blocks) | BARE * (action is None),
            mark=state_index(choice.state) if choice.state else NEXT,
            title=choice.label,
            detail=choice.note if listing.lines == 2 else "",
        )

    return listing.view(len(choices), lambda part: list(map(row, choices[part])))


def _confirmation(sheet: Sheet, choice: Choice, key: str) -> Page:
    act, name = choice.act, sheet.session_name(key)
    assert act and not isinstance(act, SessionAction)
    if isinstance(act, Prompt):
        title = f"{choice.verb} {'to' if choice.verb == 'Send' else 'for'} {name}?"
        lines = [drawable(one_line(choice.label))]
        button = [f"Hold to {choice.verb.lower()}", sheet.link("!send", act)]
    else:
        title, lines = f"{choice.verb} {name}?", [choice.note]
        button = [choice.verb, sheet.link("?stop", act)]
    state = state_index(choice.state) if choice.state else None
    view = {"shape": "notice", "state": state, "title": title, "lines": lines, "button": button}
    page = sheet.page(view | {"back": 1}, title)
    return replace(page, urgent=(page.urgent, act), parts=(Part(act.subject),))
