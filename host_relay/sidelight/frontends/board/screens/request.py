"""A request that waits on the user: all of it, and the answers that this display may give."""

from typing import Any, Literal

from msgspec.structs import replace

from sidelight.acts import Answer, Part
from sidelight.content import words
from sidelight.content.parts import Block
from sidelight.content.request import OBSTACLES, FullRequest, full_request, request_queue
from sidelight.content.text import cut_path
from sidelight.frontends.board.screens.page import Page, Route, View, route_to
from sidelight.frontends.board.screens.request_head import head
from sidelight.frontends.board.screens.request_text import MOST_PAGES, Option, Row, paged
from sidelight.frontends.board.screens.sheet import Sheet, fitted
from sidelight_layouts.shapes.request import Plan
from sidelight_layouts.shapes.wrap import wrap

ALLOW, DENY, TERMINAL = "!allow", "?deny", "?terminal"  # "!" takes a hold; "?" a guarded tap

_PICKING = "picking"  # as a route's filter: its last choices may still change


def build(sheet: Sheet) -> Page:
    route, ctx = sheet.route, sheet.ctx
    sheet.route = Route("request")
    queue = [(session.key, request.id) for session, request in request_queue(ctx)]

    def distance(pair: tuple[str, str]) -> tuple[bool, ...]:
        key, id = pair
        return id != route.item, route.session not in (None, key), id not in ctx.offers

    request = full_request(ctx, *min(queue, key=distance, default=()))
    if request.id != route.item:
        route = Route("request", request.session, item=request.id)
    return _RequestPage(sheet, replace(route, page=route.page or 0), request).build()


class _RequestPage:
    """Builds one page of one request."""

    def __init__(self, sheet: Sheet, route: Route, request: FullRequest) -> None:
        self.route, self._sheet, self._request = route, sheet, request
        self._offer = None if request.obstacle == "offline" else sheet.ctx.offers.get(request.id)
        self._subject = self._offer.subject if self._offer else request.fingerprint
        self._panel = sheet.panel
        self._plan = Plan(self._panel)
        self._pages = 1

    def build(self) -> Page:
        sheet, request = self._sheet, self._request
        if not (self._offer and request.questions):
            self.route = replace(self.route, choices=(), filter=None)
            view = self._reading(request.blocks)
        elif self.route.filter or len(self.route.choices) < len(request.questions):
            view = self._choosing()
        else:
            view = self._reading(self._chosen())
        if self._offer:
            view["deny"] = ["Deny", self._answer(DENY, "deny")]
        else:
            view["deny"] = ["Deck", sheet.link("deck", Route())]
        key = None
        if self._offer and self._offer.deadline is not None:
            key = self._answer(TERMINAL, "terminal")
        elif request.following:
            key = sheet.link("queue", route_to(request.following))
        view |= {"shape": "request", **head(sheet, request, self._offer, key)}
        page_id = self._page_id(self.route.page or 0)
        urgent = (page_id, list(sheet.links), request.place)
        part = Part(self._subject, self.route.page or 0, self._pages, self._page_id(0))
        return Page(
            view=view,
            route=self.route,
            links=sheet.links,
            urgent=urgent,
            page_id=page_id,
            parts=(part,),
        )

    def _answer(self, action: str, verdict: Literal["allow", "deny", "terminal"]) -> str:
        request, choices = self._request, self.route.choices if verdict == "allow" else ()
        answer = Answer(request.session, request.id, verdict, choices, self._subject)
        return self._sheet.link(action, answer)

    def _chosen(self) -> list[Block]:
        blocks = []
        for question, picks in zip(self._request.questions, self.route.choices, strict=False):
            blocks.append(Block("prose", question.text))
            blocks += [Block("heading", f"✓ {question.options[pick][0]}") for pick in picks]
        return blocks

    def _reading(self, blocks: list[Block]) -> View:
        """Text in a card. Its last page has the hold, once every page has been painted."""
        sheet, view = self._sheet, self._labels()
        if view["tool"][0] != self._request.tool:
            blocks = [Block("field", self._request.tool), *blocks]
        pages = paged(self._panel, tuple(blocks), True)
        index = self._turn_to(pages)
        view["text"] = pages[index]
        if index:
            view["turn"] = f"{index + 1}/{len(pages)}"
            sheet.link("prev", replace(self.route, page=index - 1))
        elif self.route.choices:
            view["turn"] = "Change"
            sheet.link("prev", replace(self.route, choices=()))
        obstacle = self._obstacle(len(pages))
        unseen = [page for page in range(index) if self._page_id(page) not in sheet.ctx.seen]
        if index < len(pages) - 1:
            view["main"] = self._more(index, pages)
        elif obstacle:
            view["main"] = [self._fitting_lines(*obstacle), None]
        elif unseen:
            route = replace(self.route, page=unseen[0])
            view["main"] = self._main(sheet.link("next", route), f"Page {unseen[0] + 1}")
        else:
            hold = f"Hold to {self._request.verb}"
            view["main"] = self._main(self._answer(ALLOW, "allow"), hold, "Hold: yes", "Hold")
        return view

    def _choosing(self) -> View:
        """One question, with a card for each option."""
        choices = self.route.choices
        done, picks = (choices[:-1], choices[-1]) if self.route.filter else (choices, ())
        question = self._request.questions[len(done)]
        options = [Option(number, *option) for number, option in enumerate(question.options)]
        pages = paged(self._panel, (Block("prose", question.text), *options), False)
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
            main = self._main(self._sheet.link("done", onward), "Done")
        elif len(pages) > 1:
            main = self._more(index, pages)
        else:
            main = [["Pick any" if question.multiple else "Pick one"], None]
        return {"text": rows, "main": main}

    def _obstacle(self, pages: int) -> tuple[str, ...]:
        """Why it cannot be allowed here, if so, in ever fewer words."""
        obstacle = self._request.obstacle
        if obstacle != "offline" and not self._offer:
            return OBSTACLES["terminal"]
        if obstacle:
            return OBSTACLES[obstacle]
        if self._plan.room < self._plan.pitch:
            return "No room", "Terminal"
        return OBSTACLES["too_long"] if pages > MOST_PAGES else ()

    def _labels(self) -> View:
        """The texts around the card."""
        request, panel, plan = self._request, self._panel, self._plan
        room = plan.width - 2 * plan.inset
        beside_pager = room - panel.small.width("99/99") - panel.small.size - panel.gap
        name, detail = fitted(request.tool, plan.font, beside_pager), request.description
        view: View = {}
        if plan.has_foot:
            who = fitted(request.agent or request.client, panel.small, room * 2 // 3)
            spare = room - panel.small.width(f" · {who}")
            view["foot"] = words.join(fitted(request.folder, panel.small, spare, cut_path), who)
        else:
            detail = request.agent or detail
        spare = room - plan.font.width(name) - panel.pad
        return view | {"tool": [name, fitted(detail, panel.body, spare)]}

    def _turn_to(self, pages: list[list[Row]]) -> int:
        self._pages = len(pages)
        index = min(self.route.page or 0, len(pages) - 1)
        self.route = replace(self.route, page=index)
        return index

    def _page_id(self, index: int) -> str:
        """It differs for whatever could make a page read otherwise."""
        request, route = self._request, self.route
        text = hash(tuple(request.blocks))
        return repr((request.fingerprint, text, route.choices, route.filter, index))

    def _more(self, index: int, pages: list[list[Row]]) -> list[Any]:
        action = self._sheet.link("next", replace(self.route, page=(index + 1) % len(pages)))
        if len(pages) > MOST_PAGES or self._request.obstacle == "too_long":
            return self._main(action, "Too long to allow · More", "Too long · More", "Too long")
        count = f"{index + 1}/{len(pages)}"
        return self._main(action, f"More · {count}", f"More {count}", "More")

    def _main(self, action: str, *labels: str) -> list[Any]:
        room = self._plan.main[2] - 4 * self._panel.stroke - 2
        fitting = (label for label in labels if self._panel.label.width(label) <= room)
        return [next(fitting, labels[-1]), action]

    def _fitting_lines(self, *texts: str) -> list[str]:
        font, (_, _, width, height) = self._panel.small, self._plan.main
        broken = (wrap(text, font, width) for text in texts)
        return next((lines for lines in broken if len(lines) * font.height <= height), [texts[-1]])
