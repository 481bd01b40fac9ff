"""What can be done about a session, and the question before an agent is stopped or prompted."""

from collections.abc import Callable
from functools import lru_cache

from msgspec.structs import replace

from sidelight.acts import Part, Prompt, SessionAction, prompt_subject
from sidelight.content.actions import Choice, session_choices
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.page import Page, Route, View
from sidelight.frontends.board.screens.sheet import Sheet, drawable
from sidelight.frontends.marks import state_index
from sidelight_layouts.font import NEXT
from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes.list import BARE, CODE
from sidelight_layouts.shapes.wrap import wrap

_MOST_ROWS = 8  # of a prompt on a page, which must fit in a message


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
    parts = [Part(act.subject)]
    if isinstance(act, Prompt):
        title = f"{choice.verb} {'to' if choice.verb == 'Send' else 'for'} {name}?"
        pages = prompt_pages(sheet.panel, title, act.text)
        index = min(sheet.route.page or 0, len(pages) - 1)
        lines = pages[index]
        parts.append(Part(prompt_subject(act), index, len(pages)))
        if index < len(pages) - 1:
            onward = sheet.link("next", replace(sheet.route, page=index + 1))
            button = [f"More · {index + 1}/{len(pages)}", onward]
        else:
            button = [f"Hold to {choice.verb.lower()}", sheet.link("!send", act)]
    else:
        title, lines = f"{choice.verb} {name}?", [choice.note]
        button = [choice.verb, sheet.link("?stop", act)]
    state = state_index(choice.state) if choice.state else None
    view = {"shape": "notice", "state": state, "title": title, "lines": lines, "button": button}
    page = sheet.page(view | {"back": 1}, title)
    return replace(page, urgent=(page.urgent, act, lines), parts=tuple(parts))


@lru_cache(maxsize=4)
def prompt_pages(panel: Panel, title: str, text: str) -> list[list[str]]:
    """A prompt's rows, as many on each page as a notice with a button has room for."""
    _, _, width, height = panel.area
    width -= 2 * panel.gap
    height -= max(panel.finger, panel.strong.height + 2 * panel.pad) + panel.gap + panel.pad
    height -= len(wrap(title, panel.strong, width, 2)) * (panel.strong.height + 1)
    size = max(1, min(height // (panel.body.height + 1), _MOST_ROWS))
    rows = wrap(drawable(f"“{' '.join(text.split())}”"), panel.body, width - panel.body.width(" "))
    rows = [" " * row.startswith("sidelight") + row for row in rows]  # or it is set as a command
    return [rows[at : at + size] for at in range(0, len(rows), size)]
