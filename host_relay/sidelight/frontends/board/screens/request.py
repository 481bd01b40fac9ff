"""A request that waits on the user: all of it, and the answers that this display may give.

A route's filter picks what is shown of it: its text, its menu, a grant, or a question's options.
"""

from typing import Any, Literal

from msgspec.structs import replace

from sidelight.acts import NO_PAGE, Answer, Part, SessionAction, grant_subject
from sidelight.content import words
from sidelight.content.actions import GO, Choice, request_choices
from sidelight.content.parts import Block
from sidelight.content.request import FullRequest, chosen_options, full_request, request_queue
from sidelight.frontends.board.screens.actions import choice_list
from sidelight.frontends.board.screens.page import Page, Route, View, route_to
from sidelight.frontends.board.screens.request_frame import button_label, head, labels, summary
from sidelight.frontends.board.screens.request_text import MOST_PAGES, Option, Row, paged
from sidelight.frontends.board.screens.sheet import Sheet
from sidelight_layouts.shapes.request import Plan

ALLOW, DENY, TERMINAL = "!allow", "?deny", "?terminal"  # "!" takes a hold; "?" a guarded tap

_MENU, _PICKING = "menu", "picking"  # while picking, the last choices may still change
_SUMMARY_FROM = 5  # pages


def build(sheet: Sheet) -> Page:
    route, ctx = sheet.route, sheet.ctx
    sheet.route = Route("request")
    queue = [(session.key, request.id) for session, request in request_queue(ctx, ctx.offers)]

    def distance(pair: tuple[str, str]) -> tuple[int, ...]:
        key, id = pair
        return id != route.item, route.session not in (None, key)

    request = full_request(ctx, *min(queue, key=distance, default=()))
    if request.id != route.item:
        route = Route("request", request.session, item=request.id)
    return _RequestPage(sheet, route, request).build()


class _RequestPage:
    """Builds one page of one request."""

    def __init__(self, sheet: Sheet, route: Route, request: FullRequest) -> None:
        self.route, self._sheet, self._request = route, sheet, request
        self._offer = None if request.obstacle == "offline" else sheet.ctx.offers.get(request.id)
        self._subject = (self._offer and self._offer.subject) or request.fingerprint
        self._shown = self._subject  # whose pages these are: the request's, or a grant's
        self._start = Route("request", request.session, item=request.id)
        self._choices = request_choices(request, self._offer)
        self._panel, self._count = sheet.panel, 1
        self._has_menu = sheet.ctx.has("menu_key") and bool(self._choices)
        self._text, self._dense = self._fit(request.blocks)

    def build(self) -> Page:
        request, wanted = self._request, self.route.filter
        grant = next((it for it in self._choices if it.id == wanted and it.blocks), None)
        if wanted == _MENU:
            return self._menu()
        if grant:
            view = self._granting(grant)
        elif not (self._offer and request.questions):
            self.route = replace(self.route, choices=(), filter=None)
            is_long = len(self._text) >= _SUMMARY_FROM
            view = self._summary() if is_long and self.route.page is None else self._reading()
        elif wanted or len(self.route.choices) < len(request.questions):
            self._dense = False
            view = self._choosing()
        else:
            self._text, self._dense = self._fit(chosen_options(request, self.route.choices))
            view = self._reading()
        return self._framed(view)

    @property
    def _plan(self) -> Plan:
        return Plan(self._panel, self._dense, self._has_menu)

    def _fit(self, blocks: list[Block]) -> tuple[list[list[Row]], bool]:
        """Its pages, which are dense if one will not do."""
        name_in_full = self._request.tool
        for dense in (False, True) if self._sheet.ctx.has("dense_request") else (False,):
            name = labels(self._panel, Plan(self._panel, dense), self._request)["tool"][0]
            in_full = [Block("field", name_in_full)] * (name != name_in_full or "I" in name)
            pages = paged(self._panel, (*in_full, *blocks), dense=dense)
            if len(pages) == 1:
                break
        return pages, dense

    def _framed(self, view: View) -> Page:
        sheet, request, offer, index = self._sheet, self._request, self._offer, self.route.page
        if offer:
            view["deny"] = ["Deny", self._answer(DENY, "deny")]
        else:
            view["deny"] = ["Deck", sheet.link("deck", Route())]
        key = None
        if self._panel.round and not self._has_menu and len(self._choices) > 1:
            key = sheet.link("menu", replace(self._start, filter=_MENU))  # no room for a button
        elif offer and offer.deadline is not None:
            key = self._answer(TERMINAL, "terminal")
        elif request.following:
            key = sheet.link("queue", route_to(request.following))
        if self._has_menu:
            view["menu"] = sheet.link("menu", replace(self._start, filter=_MENU))
        view |= {"shape": "request", **head(sheet, request, offer, key)}
        page_id = None if index is None else self._page_id(self.route, index)
        place = NO_PAGE if index is None else index
        return Page(
            view=view | {"dense": 1} if self._dense else view,
            route=self.route,
            links=sheet.links,
            urgent=(page_id, list(sheet.links), request.place, request.failures),
            page_id=page_id,
            parts=(Part(self._shown, place, self._count, self._page_id(self.route, 0)),),
        )

    def _answer(self, action: str, verdict: Literal["allow", "deny", "terminal"]) -> str:
        request, choices = self._request, self.route.choices if verdict == "allow" else ()
        answer = Answer(request.session, request.id, verdict, choices, self._subject)
        return self._sheet.link(action, answer)

    def _menu(self) -> Page:
        sheet, request = self._sheet, self._request
        sheet.route = self.route
        sheet.link("back", self._start)
        elsewhere = [("session", "Open its session", Route("flow", request.session))]
        if request.following:
            label = f"Next request · {request.others} more"
            elsewhere.insert(0, ("queue", label, route_to(request.following)))
        routes = {id: route for id, _, route in elsewhere}
        choices = self._choices + [Choice(id=id, label=it, verb="open") for id, it, _ in elsewhere]
        view = choice_list(
            sheet, choices, lambda id: routes.get(id) or replace(self._start, filter=id)
        )
        page = sheet.finish(view, sheet.session_name(request.session))
        return replace(page, parts=(Part(self._subject, NO_PAGE),))

    def _summary(self) -> View:
        sheet, plan, count = self._sheet, self._plan, len(self._text)
        is_too_long = self._obstacle() == "too_long"
        length = "too long to allow" if is_too_long else words.count(count, "page")
        go = self._go() if self._choices else None
        start = sheet.link("next", replace(self.route, page=0))
        return {
            "text": summary(self._panel, plan, self._request, length, go),
            "main": self._button(start, f"Read · {length}", "Too long" if is_too_long else "Read"),
        }

    def _reading(self) -> View:
        """Its last page has the hold, once every page has been painted."""
        view, index = self._page_of(self._text), self.route.page
        if not index and self.route.choices:
            view["turn"] = "Change"
            self._sheet.link("prev", replace(self.route, choices=()))
        if "main" not in view:
            verb, unseen = self._request.verb, self._unseen(self.route, index or 0)
            view["main"] = self._instead(unseen) or self._hold(self._answer(ALLOW, "allow"), verb)
        return view

    def _granting(self, choice: Choice) -> View:
        """The exact rule or mode. Its hold needs the request to have been read as well."""
        assert isinstance(choice.act, Answer) and choice.act.grant
        self._shown = grant_subject(self._subject, choice.act.grant)
        self._sheet.link("back", replace(self._start, filter=_MENU))
        pages, self._dense = self._fit(choice.blocks)
        view = self._page_of(pages)
        if "main" not in view:
            unseen = self._unseen(self.route, self.route.page or 0)
            instead = self._instead(unseen or self._unseen(self._start, len(self._text)))
            view["main"] = instead or self._hold(self._sheet.link(ALLOW, choice.act), choice.verb)
        return view

    def _page_of(self, pages: list[list[Row]]) -> View:
        """Text in a card. On its last page, the main button is left to the caller."""
        index = self._turn_to(pages)
        view = labels(self._panel, self._plan, self._request) | {"text": pages[index]}
        if index:
            view["turn"] = f"{index + 1}/{len(pages)}"
            self._sheet.link("prev", replace(self.route, page=index - 1))
        return view | {"main": self._more(index, pages)} if index < len(pages) - 1 else view

    def _instead(self, unseen: Route | None) -> list[Any] | None:
        """The main button, if it cannot be the hold."""
        obstacle = self._obstacle()
        if obstacle == "offline":
            return [["No news"], None]
        if obstacle == "too_long":
            return self._button(self._go(), f"Too long · {GO}", "Too long · Terminal", "Too long")
        if obstacle:
            return self._button(self._go(), GO, "Terminal")
        if unseen is None:
            return None
        page, action = f"Page {(unseen.page or 0) + 1}", self._sheet.link("next", unseen)
        first = ["Read the request first", "Read it first"] * (unseen.filter != self.route.filter)
        return self._button(action, *first, page)

    def _obstacle(self) -> str | None:
        plan, offer = self._plan, self._offer
        if self._request.obstacle or not offer:
            return self._request.obstacle or "terminal"
        if len(self._text) > MOST_PAGES:
            return "too_long"
        return "terminal" if plan.room < plan.pitch or not offer.can_allow else None

    def _unseen(self, route: Route, count: int) -> Route | None:
        seen = self._sheet.ctx.seen
        unseen = (index for index in range(count) if self._page_id(route, index) not in seen)
        return next((replace(route, page=index) for index in unseen), None)

    def _choosing(self) -> View:
        """One question, with a card for each option."""
        choices = self.route.choices
        done, picks = (choices[:-1], choices[-1]) if self.route.filter else (choices, ())
        question = self._request.questions[len(done)]
        options = [Option(number, *option) for number, option in enumerate(question.options)]
        pages = paged(self._panel, (Block("prose", question.text), *options), in_card=False)
        index = self._turn_to(pages)
        onward = replace(self.route, page=0, filter=None)
        rows: list[Any] = []
        for row in pages[index]:
            if isinstance(row, str):
                rows.append(row)
                continue
            route = replace(onward, choices=(*done, (row.number,)))
            if question.multiple:
                toggled = tuple(sorted({*picks} ^ {row.number}))
                route = replace(self.route, choices=(*done, toggled), filter=_PICKING)
            rows.append(
                [self._sheet.link(f"o{row.number}", route), int(row.number in picks), row.lines]
            )
        main: list[Any]
        if picks and index == len(pages) - 1:
            main = self._button(self._sheet.link("done", onward), "Done")
        elif len(pages) > 1:
            main = self._more(index, pages)
        else:
            main = [["Pick any" if question.multiple else "Pick one"], None]
        return {"text": rows, "main": main}

    def _turn_to(self, pages: list[list[Row]]) -> int:
        index = min(self.route.page or 0, len(pages) - 1)
        self.route, self._count = replace(self.route, page=index), len(pages)
        return index

    def _page_id(self, route: Route, index: int) -> str:
        """It differs for whatever could make a page read otherwise."""
        grants = [choice.blocks for choice in self._choices if choice.id == route.filter]
        text = hash((*self._request.blocks, *(block for it in grants for block in it)))
        return repr((self._request.fingerprint, text, route.choices, route.filter, index))

    def _more(self, index: int, pages: list[list[Row]]) -> list[Any]:
        action = self._sheet.link("next", replace(self.route, page=(index + 1) % len(pages)))
        if self._obstacle() == "too_long":
            return self._button(action, "Too long to allow · More", "Too long · More", "Too long")
        count = f"{index + 1}/{len(pages)}"
        return self._button(action, f"More · {count}", f"More {count}", "More")

    def _go(self) -> str:
        return self._sheet.link("go", SessionAction("go", self._request.session))

    def _hold(self, action: str, verb: str) -> list[Any]:
        return self._button(
            action, f"Hold to {verb}", f"Hold: {verb.split()[0]}", "Hold: yes", "Hold"
        )

    def _button(self, action: str, *texts: str) -> list[Any]:
        return [button_label(self._panel, self._plan, texts), action]
