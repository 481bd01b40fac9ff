"""A request that waits on the user: all of it, and the answers that this display may give."""

import re
from typing import Any, Literal

from msgspec.structs import replace

from sidelight.acts import Answer
from sidelight.content import words
from sidelight.content.text import cut_path
from sidelight.fleet.model import MAIN, Request, Session
from sidelight.fleet.requests import fingerprint
from sidelight.frontends.board.screens.page import Context, Page, Route, View
from sidelight.frontends.board.screens.request_head import head
from sidelight.frontends.board.screens.request_text import (
    DIFF,
    MOST_PAGES,
    Option,
    Passage,
    Row,
    paged,
    visible,
)
from sidelight.frontends.board.screens.sheet import Sheet, fitted
from sidelight.frontends.board.screens.subject import agent_name
from sidelight_layouts.shapes.request import CODE, HEADING, NOTE, PROSE, Plan
from sidelight_layouts.shapes.wrap import wrap

ALLOW, DENY, TERMINAL = "!allow", "?deny", "?terminal"  # "!" takes a hold; "?" a guarded tap

_PICKING = "picking"  # as a route's filter: its last choices may still change
_HOME = re.compile(r"^(/home/[^/]+|/Users/[^/]+|/root|[A-Za-z]:\\Users\\[^\\]+)(?=[/\\]|$)")
_HOLDS = {"permission": "allow", "plan": "approve", "question": "send"}


def build(route: Route, ctx: Context) -> Page:
    queue = [(session, ask) for session in ctx.sessions.values() for ask in session.requests]
    queue.sort(key=lambda pair: pair[1].opened)
    if not queue:
        return Sheet(Route("request"), ctx).notice("No requests", "Nothing waits on you.")
    place = min(range(len(queue)), key=lambda index: _rank(route, ctx, *queue[index]))
    session, ask = queue[place]
    if ask.id != route.item:
        route = Route("request", session.key, item=ask.id)
    card = _Card(replace(route, page=route.page or 0), ctx, session, ask)
    view = card.body()
    key = None
    if card.offer and card.offer.deadline is not None:
        key = card.answer(TERMINAL, "terminal")
    elif len(queue) > 1:
        other, following = queue[(place + 1) % len(queue)]
        key = card.link("queue", Route("request", other.key, item=following.id))
    count = f"{place + 1} of {len(queue)}" if len(queue) > 1 else ""
    view |= head(ctx, session, ask, card.offer, count, key)
    urgent = (card.page_id, list(card.links), count)
    return Page(view=view, route=card.route, links=card.links, urgent=urgent, page_id=card.page_id)


def _rank(route: Route, ctx: Context, session: Session, ask: Request) -> tuple[bool, ...]:
    elsewhere = route.session not in (None, session.key)
    return ask.id != route.item, elsewhere, ask.id not in ctx.offers


class _Card:
    """One page of one request, in the making."""

    def __init__(self, route: Route, ctx: Context, session: Session, ask: Request) -> None:
        self.route, self._ctx, self._session, self._ask = route, ctx, session, ask
        self.offer = None if session.stale_since else ctx.offers.get(ask.id)
        self.links: dict[str, Route | Answer] = {}
        self.page_id: str | None = None
        self._panel = ctx.panel
        self._plan = Plan(self._panel)
        self._subject = fingerprint(ask)
        self._folder = ctx.private(ask.cwd or session.cwd)

    def link(self, action: str, route: Route) -> str:
        self.links[action] = route
        return action

    def answer(self, action: str, verdict: Literal["allow", "deny", "terminal"]) -> str:
        choices = self.route.choices if verdict == "allow" else ()
        self.links[action] = Answer(
            self._session.key, self._ask.id, verdict, choices, self._subject
        )
        return action

    def body(self) -> View:
        questions = self._ask.questions
        readable = self.offer and not self._ctx.privacy and not self._ask.content.cut
        if not (readable and questions and all(each.options for each in questions)):
            self.route = replace(self.route, choices=(), filter=None)
            view = self._reading(self._content())
        elif self.route.filter or len(self.route.choices) < len(questions):
            view = self._choosing()
        else:
            view = self._reading(self._chosen())
        if self.offer:
            view["deny"] = ["Deny", self.answer(DENY, "deny")]
        else:
            view["deny"] = ["Deck", self.link("deck", Route())]
        return {"shape": "request", **view}

    def _content(self) -> list[Passage]:
        ask, cwd = self._ask, self._folder
        if self._ctx.privacy:
            return [Passage(NOTE, "Hidden by the privacy setting.")]
        if not ask.tool:
            return [Passage(NOTE, "Only the terminal shows what it asks.")]
        text = ask.content.text.rstrip("\n")
        style = DIFF if ask.tool_kind == "edit" else CODE if ask.kind == "permission" else PROSE
        if style == DIFF and cwd and text.startswith((f"@ {cwd}/", f"@ {cwd}\\")):
            inside = text[len(cwd) + 3 :]
            text = f"@ {inside}" if inside[:1] not in "/\\~" else text
        parts = [Passage(style, text) if text else Passage(NOTE, "No input")]
        if ask.content.cut:
            parts.append(Passage(NOTE, f"… {words.count(ask.content.cut, 'more character')}"))
        return parts

    def _chosen(self) -> list[Passage]:
        parts = []
        for question, picks in zip(self._ask.questions, self.route.choices, strict=False):
            parts.append(Passage(PROSE, question.text))
            parts += [Passage(HEADING, f"✓ {question.options[pick][0]}") for pick in picks]
        return parts

    def _reading(self, parts: list[Passage]) -> View:
        """Text in a card. Its last page has the hold, once every page has been on the glass."""
        tool, view = self._labels()
        machine = self._session.machine and f"On {self._session.machine}"
        moved = self._ask.kind == "permission" and self._folder not in ("", self._session.cwd)
        headings = (machine, f"In {self._folder}" if moved else "", tool)
        parts = [Passage(HEADING, text) for text in headings if text] + parts
        pages = paged(self._panel, tuple(parts), True)
        index = self._turn_to(pages)
        view["text"] = pages[index]
        if index:
            view["turn"] = f"{index + 1}/{len(pages)}"
            self.link("prev", replace(self.route, page=index - 1))
        elif self.route.choices:
            view["turn"] = "Change"
            self.link("prev", replace(self.route, choices=()))
        refusal = self._refusal(len(pages))
        unseen = [page for page in range(index) if self._page_id(page) not in self._ctx.seen]
        if index < len(pages) - 1:
            view["main"] = self._more(index, pages)
        elif refusal:
            view["main"] = [self._fitting_lines(*refusal), None]
        elif unseen:
            route = replace(self.route, page=unseen[0])
            view["main"] = self._main(self.link("next", route), f"Page {unseen[0] + 1}")
        else:
            hold = f"Hold to {_HOLDS[self._ask.kind]}"
            view["main"] = self._main(self.answer(ALLOW, "allow"), hold, "Hold: yes", "Hold")
        return view

    def _choosing(self) -> View:
        """One question, with an option a tile."""
        choices = self.route.choices
        done, picks = (choices[:-1], choices[-1]) if self.route.filter else (choices, ())
        question = self._ask.questions[len(done)]
        options = [Option(number, *each) for number, each in enumerate(question.options)]
        pages = paged(self._panel, (Passage(PROSE, question.text), *options), False)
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
            rows.append([self.link(f"o{row.number}", route), int(row.number in picks), row.lines])
        main: list[Any]
        if picks and index == len(pages) - 1:
            main = self._main(self.link("done", onward), "Done")
        elif len(pages) > 1:
            main = self._more(index, pages)
        else:
            main = [["Pick any" if question.multiple else "Pick one"], None]
        return {"text": rows, "main": main}

    def _refusal(self, pages: int) -> tuple[str, ...]:
        """Why it cannot be allowed here, if so, in ever fewer words."""
        ask = self._ask
        if self._session.stale_since:
            return "No news from its machine", "No news"
        unanswerable = ask.kind == "question" and not ask.questions
        if not self.offer or unanswerable or len(self.route.choices) != len(ask.questions):
            return "Answer in the terminal", "Use terminal", "Terminal"
        if self._ctx.privacy:
            return "Hidden: allow it in the terminal", "Use terminal", "Hidden"
        if self._plan.room < self._plan.pitch:
            return "No room", "Terminal"
        if ask.content.cut or pages > MOST_PAGES:
            return "Too long: allow it in the terminal", "Too long"
        return ()

    def _labels(self) -> tuple[str, View]:
        """The tool's name if it is too long for its line, and the texts around the card."""
        ask, session, panel, plan = self._ask, self._session, self._panel, self._plan
        tool = ask.tool if ask.kind == "permission" and ask.tool else ask.kind.title()
        room = plan.width - 2 * plan.inset
        beside_pager = room - panel.small.width("99/99") - panel.small.size - panel.gap
        name = fitted(tool, plan.font, beside_pager)
        agent = session.agents.get(ask.agent_id) if ask.agent_id != MAIN else None
        who = agent_name(agent) if agent else ""
        detail = self._ctx.private(ask.description)
        view: View = {}
        if plan.has_foot:
            who = fitted(who or session.client_name, panel.small, room * 2 // 3)
            folder = _HOME.sub("~", self._folder)
            spare = room - panel.small.width(f" · {who}")
            view["foot"] = words.join(fitted(folder, panel.small, spare, cut_path), who)
        else:
            detail = who or detail
        spare = room - plan.font.width(name) - panel.pad
        view["tool"] = [name, fitted(detail, panel.body, spare)]
        return "" if name == visible(tool) else tool, view

    def _turn_to(self, pages: list[list[Row]]) -> int:
        index = min(self.route.page or 0, len(pages) - 1)
        self.route = replace(self.route, page=index)
        self.page_id = self._page_id(index)
        return index

    def _page_id(self, index: int) -> str:
        """It differs for whatever could make a page read otherwise."""
        route, cwd = self.route, self._session.cwd
        return repr((self._subject, cwd, self._ctx.privacy, route.choices, route.filter, index))

    def _more(self, index: int, pages: list[list[Row]]) -> list[Any]:
        action = self.link("next", replace(self.route, page=(index + 1) % len(pages)))
        if len(pages) > MOST_PAGES or self._ask.content.cut:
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
