"""Three panels that lead one to the next: sessions, a session's agents, and an agent's steps."""

import time
from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from sidelight.api.screen_stream import Slot
from sidelight.content.deck import SessionRow
from sidelight.content.parts import Link
from sidelight.content.screens import AnyScreen
from sidelight.errors import UserError
from sidelight.frontends.terminal.watch.agents import agent_key, agent_rows, session_card
from sidelight.frontends.terminal.watch.connection import Stream
from sidelight.frontends.terminal.watch.detail import detail
from sidelight.frontends.terminal.watch.panel import FIRST, LAST, Panel
from sidelight.frontends.terminal.watch.protocol import DeckQuery, DeckView, SessionView
from sidelight.frontends.terminal.watch.sessions import session_rows, sessions_heading

SESSIONS, AGENTS, DETAIL = range(3)
_NARROW = 96  # columns, below which the panels are stacked
_SHORT = 14  # lines, below which stacked sessions have them all
_TAIL = 30  # steps that are fetched while following


class Browser(Horizontal):
    DEFAULT_CSS = """
    Browser { height: 1fr; }
    Browser.stacked { layout: vertical; }
    Browser #right, Browser #detail { width: 1fr; height: 1fr; }
    """

    def __init__(self, on_change: Callable[[], None]) -> None:
        super().__init__()
        self.panels = self.sessions, self.agents, self.detail = (
            Panel("sessions"),
            Panel("agents"),
            Panel("detail"),
        )
        self.depth = SESSIONS
        self.filter: str | None = None
        self.searches = ["", "", ""]  # by depth
        self.follows_subagents = False
        self.deck: DeckView | None = None
        self.session: SessionView | None = None
        self.lost: tuple[float, UserError] | None = None  # since when, and why
        self.deck_stream = Stream("deck", DeckView, self._deck_came, self._deck_lost)
        self.session_stream = Stream("session", SessionView | None, self._session_came)
        self.detail_stream = Stream("screen", AnyScreen, self._detail_came)
        self.streams = (self.deck_stream, self.session_stream, self.detail_stream)
        self._on_change = on_change
        self._right = Vertical(self.agents, self.detail, id="right")
        self._screen: AnyScreen | None = None
        self._key: str | None = None  # of the session that is asked for
        self._root: Link | None = None  # of the chosen row among the agents
        self._trail: list[tuple[Link, str | int]] = []  # each with the cursor to go back to
        self._link: Link | None = None  # of the screen that is drawn
        self._next_cursor: str | int | None = None

    def compose(self) -> ComposeResult:
        yield self.sessions
        yield self._right

    @property
    def active(self) -> Panel:
        return self.panels[self.depth]

    @property
    def row(self) -> SessionRow | None:
        """Of the chosen session."""
        chosen = self.sessions.chosen
        rows = self.deck.deck.rows if self.deck and chosen else ()
        return next((row for row in rows if chosen and row.key == chosen.key), None)

    @property
    def can_go_deeper(self) -> bool:
        chosen = self.active.chosen
        return bool(chosen and chosen.link)

    def deeper(self) -> None:
        chosen = self.active.chosen
        if self.depth < DETAIL and (self.can_go_deeper or not self.session_stream.is_current):
            self.sessions.pin()
            self.depth += bool(self.row)
        elif chosen and chosen.link and self._link == self._wanted_link:
            self._trail.append((chosen.link, self.detail.cursor))
        self.redraw()

    def back(self) -> None:
        if self.searches[self.depth] and not (self.depth == DETAIL and self._trail):
            self.searches[self.depth] = ""
        elif self.depth == DETAIL and self._trail:
            self._next_cursor = self._trail.pop()[1]
        elif self.depth > SESSIONS:
            self.depth -= 1
        else:
            self.filter = None
        self.redraw()

    def search(self, text: str) -> None:
        self.searches[self.depth] = text.strip()
        self.active.reset(LAST if self.active.follows else FIRST)
        if self.depth == DETAIL:
            self._trail.clear()
        self.redraw()

    def pick_agent(self, number: int) -> bool:
        agents = self.session.tree.rows if self.session else ()
        found = next((agent.id for agent in agents if agent.number == number), None)
        if found is not None:
            self.sessions.pin()
            self.searches[AGENTS], self.agents.cursor = "", agent_key(found)
            self.depth = max(self.depth, AGENTS)
            self.redraw()
            self.agents.choose(agent_key(found))
        return found is not None

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        self._draw_sessions()
        self._draw_agents()
        self._draw_detail()
        self.settle()

    def settle(self) -> None:
        """After a cursor or a list has changed: ask for what is now chosen, and make room."""
        key = self.row.key if self.row else None
        if key != self._key:
            self._key, self.searches[AGENTS] = key, ""
            self.depth = SESSIONS if key is None else self.depth
            if key is None:
                self._session_came(None)
        chosen = self.agents.chosen
        if key is None or (self.session_stream.is_current and self._shows(key)):
            root = chosen.link if key and chosen else None
            if root != self._root:
                self._root, self._trail, self.searches[DETAIL] = root, [], ""
        link = self._wanted_link
        if link is None and self._screen:
            self._screen = self._link = None
            self._draw_detail()
        self.deck_stream.ask(DeckQuery(self.filter, self.searches[SESSIONS]))
        self.session_stream.ask(key)
        self.detail_stream.ask(link and Slot(link, -_TAIL if self._wants_tail(link) else None))
        self._arrange()
        self._on_change()

    def _shows(self, key: str) -> bool:
        return self.session is not None and self.session.overview.session == key

    @property
    def _wanted_link(self) -> Link | None:
        return self._trail[-1][0] if self._trail else self._root

    def _wants_tail(self, link: Link) -> bool:
        cursor = self.detail.cursor if link == self._link else self._next_cursor
        return link.screen == "agent" and cursor in (None, LAST) and not self._detail_search

    @property
    def _detail_search(self) -> str:
        return "" if self._trail else self.searches[DETAIL]

    def _deck_came(self, view: DeckView) -> None:
        self.deck, self.lost = view, None
        opened = self._key if self.depth > SESSIONS else None
        self._draw_sessions()
        if opened and self.row and self.row.key != opened == self._key:
            self.depth = SESSIONS  # it has left the list, and another must not pass for it
        self.settle()

    def _deck_lost(self, error: UserError) -> None:
        self.lost = (self.lost[0] if self.lost else time.time(), error)
        self._on_change()

    def _session_came(self, view: SessionView | None) -> None:
        before, newest = self.session, None
        if not (view and before and self._shows(view.overview.session)):
            self.agents.reset(FIRST)
        elif self.follows_subagents:
            known = {agent.id for agent in before.tree.rows}
            new = [agent for agent in view.tree.rows if agent.id not in known]
            newest = max(new, key=lambda agent: agent.number or 0, default=None)
        self.session = view
        self._draw_agents()
        if newest and newest.id:
            self.agents.choose(agent_key(newest.id))
        self.settle()

    def _detail_came(self, screen: AnyScreen) -> None:
        if (link := self._wanted_link) != self._link:
            self.detail.follows = link is not None and link.screen == "agent"
            self.detail.reset(self._next_cursor or (LAST if self.detail.follows else FIRST))
        cursor, self._next_cursor = self._next_cursor, None
        self._screen, self._link = screen, link
        self._draw_detail()
        if cursor:
            self.detail.choose(cursor)
        self._on_change()

    @property
    def _is_stacked(self) -> bool:
        return self.size.width < _NARROW

    @property
    def _widths(self) -> tuple[int, int]:
        width = self.size.width
        if self._is_stacked:
            return width, width
        left = max(38, min(56, width // 3))
        return left, width - left

    def _share(self, depth: int) -> int:
        """The most lines that the list at this depth may take."""
        height = self.size.height
        if depth == SESSIONS:
            return height * 11 // 20 if self._is_stacked and height >= _SHORT else height
        return height * (3 if self.depth == DETAIL else 5) // 10 + 1

    def _draw_sessions(self) -> None:
        if self.deck:
            deck, height = self.deck.deck, self._share(SESSIONS) - 1
            rows = session_rows(deck, self._widths[0], height)
            self.sessions.show([sessions_heading(deck, self.searches[SESSIONS])], rows)

    def _draw_agents(self) -> None:
        if self.session is None:
            self.agents.show([])
            return
        width, search = self._widths[1], self.searches[AGENTS]
        card = session_card(self.session, search, width)
        height = 0 if self._is_stacked else self._share(AGENTS) - len(card)
        self.agents.show(card, agent_rows(self.session, search, width, height))

    def _draw_detail(self) -> None:
        drawn = self._screen and detail(self._screen, self._detail_search, self._widths[1])
        self.detail.show(*drawn or ([], []))

    def _arrange(self) -> None:
        is_stacked, has_session = self._is_stacked, self.row is not None
        self.set_class(is_stacked, "stacked")
        has_room = not is_stacked or self.depth > SESSIONS or self.size.height >= _SHORT
        shares = has_session and has_room
        self._right.display = shares
        self.sessions.display = not is_stacked or self.depth == SESSIONS
        self.agents.display = not is_stacked or self.depth < DETAIL
        self.sessions.styles.width = self._widths[0] if has_session else "1fr"
        sessions = min(self.sessions.lines_needed, self._share(SESSIONS))
        self.sessions.styles.height = sessions if is_stacked and shares else "1fr"
        self.sessions.styles.margin = (0, 0, int(is_stacked and shares), 0)
        most = self._share(AGENTS)
        if is_stacked and self.depth == SESSIONS:
            most = self.size.height - sessions - 1
        agents = min(self.agents.lines_needed, max(most, 7))
        self.agents.styles.height = agents
        self.agents.styles.margin = (0, 0, 1, 0)
        is_crowded_out = is_stacked and self.depth == SESSIONS and most - agents < 5
        self.detail.display = not is_crowded_out
        for panel in self.panels:
            if panel.is_active != (panel is self.active):
                panel.is_active = panel is self.active
                panel.repaint()
