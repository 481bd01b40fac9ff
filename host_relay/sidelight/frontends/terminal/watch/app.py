"""The terminal view: its keys, its header and its footer."""

import asyncio
import time
from datetime import datetime
from pathlib import Path
from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from sidelight.acts import SessionAction
from sidelight.content import words
from sidelight.content.deck import FILTERS
from sidelight.content.steps import PROBLEM
from sidelight.content.text import clean
from sidelight.errors import UserError
from sidelight.frontends.terminal.watch.browser import DETAIL, SESSIONS, Browser
from sidelight.frontends.terminal.watch.clipboard import copy
from sidelight.frontends.terminal.watch.connection import Stream, perform
from sidelight.frontends.terminal.watch.drawing import BLANK, Ink, Line, Span, mark, muted
from sidelight.frontends.terminal.watch.keys import Hint, footer, legend
from sidelight.frontends.terminal.watch.pager import page
from sidelight.frontends.terminal.watch.panel import FIRST, LAST, Panel
from sidelight.frontends.terminal.watch.protocol import Told
from sidelight.frontends.terminal.watch.sessions import header
from sidelight.frontends.terminal.watch.theme import colours

# By key: the ids of the choices that it stands for, with their words in the footer.
_CHOICES = {
    "g": {"go": "terminal"},
    "d": {"dismiss": "dismiss", "undismiss": "put back"},
    "m": {"mute": "mute", "unmute": "unmute"},
}
_UNAVAILABLE = {"g": "Its terminal cannot be reached", "d": "A live session stays on the deck"}
_ROOM_FOR_HINTS, _ROOM_FOR_TWO_LINES = 120, 24  # columns; lines
_NOTE_SECONDS = 6
_DIGITS_SECONDS = 1.0  # within which digits make one number


class WatchApp(App[None]):
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    CSS = """
    #header, #footer { height: 2; }
    #legend { height: 1fr; display: none; }
    #search { display: none; padding: 0 2; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "step(-1)"),
        Binding("down,j", "step(1)"),
        Binding("pageup", "page(-1)"),
        Binding("pagedown,space", "page(1)"),
        Binding("home", f"end({FIRST})"),
        Binding("end", f"end({LAST})"),
        Binding("enter,right,l", "deeper"),
        Binding("escape,left,h", "back_out"),
        *(Binding(digit, f"digit('{digit}')") for digit in "0123456789"),
        *(Binding(key, f"choose('{key}')") for key in _CHOICES),
        Binding("n", "next_request"),
        Binding("f", "filter"),
        Binding("slash", "search"),
        Binding("a", "follow"),
        Binding("c", "copy"),
        Binding("o", "transcript"),
        Binding("t", "dark_or_light"),
        Binding("question_mark", "legend"),
        Binding("q", "quit"),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, dark: bool = True, session: str | None = None) -> None:
        """`session` is the id of one to open."""
        super().__init__()
        self.browser = Browser(self._changed)
        self.notices = Stream("toasts", list[Told], self._toasts_came)
        self._is_dark = dark
        self._to_open = session
        self._header, self._footer, self._legend = map(Panel, ("header", "footer", "legend"))
        self._search = Input(id="search", compact=True, max_length=200, select_on_focus=False)
        self._note: tuple[float, Line] = (0, BLANK)  # until when
        self._digits = (0.0, "")  # likewise
        self._told: list[Told] = []

    def compose(self) -> ComposeResult:
        yield from (self._header, self.browser, self._legend, self._search, self._footer)

    def on_mount(self) -> None:
        self._apply_theme()
        self.notices.ask(True)
        for stream in (*self.browser.streams, self.notices):
            self.run_worker(stream.run())
        self.set_interval(1, self._tick)

    # Moving about

    @property
    def _panel(self) -> Panel:
        return self._legend if self._legend.display else self.browser.active

    def action_step(self, by: int) -> None:
        self._panel.step(by)
        self.browser.settle()

    def action_page(self, by: int) -> None:
        self._panel.page(by)
        self.browser.settle()

    def action_end(self, end: int) -> None:
        self._panel.to_end(end)
        self.browser.settle()

    def action_deeper(self) -> None:
        if self._legend.display:
            self.action_legend()
            return
        if self.browser.depth == SESSIONS:
            self._mark_read()
        self.browser.deeper()

    def action_back_out(self) -> None:
        if self._legend.display:
            self.action_legend()
        elif self._search.display:
            self._close_search()
            self.browser.search("")
        else:
            self.browser.back()

    def action_digit(self, digit: str) -> None:
        until, typed = self._digits
        typed = typed + digit if time.monotonic() < until else digit
        if not self.browser.pick_agent(int(typed)):
            typed = digit
            if not self.browser.pick_agent(int(digit)):
                self._say(f"No agent has the number {digit}")
                return
        self._digits = (time.monotonic() + _DIGITS_SECONDS, typed)
        self._mark_read()

    def action_next_request(self) -> None:
        browser = self.browser
        rows = browser.deck.deck.rows if browser.deck else []
        keys = [row.key for row in rows if row.state == "needs_you"]
        if not keys:
            self._say("None of these sessions needs you")
            return
        is_open = browser.row and browser.row.key in keys and browser.depth == DETAIL
        after = keys.index(browser.row.key) + 1 if browser.row and is_open else 0
        browser.sessions.choose(keys[after % len(keys)])
        browser.agents.choose(FIRST)
        browser.depth = DETAIL
        browser.redraw()

    def on_panel_moved(self, event: Panel.Moved) -> None:
        if event.clicks and event.panel in self.browser.panels:
            self.browser.sessions.pin()
            self.browser.depth = self.browser.panels.index(event.panel)
            if self.browser.depth > SESSIONS:
                self._mark_read()
            if event.clicks == 2:
                self.action_deeper()
        self.browser.settle()

    # Narrowing

    def action_filter(self) -> None:
        filters = list(FILTERS)
        self.browser.filter = filters[(filters.index(self.browser.filter) + 1) % len(filters)]
        self.browser.depth = SESSIONS
        self.browser.sessions.reset(FIRST)
        self.browser.redraw()

    def action_search(self) -> None:
        if self._legend.display:
            self.action_legend()
        depth = self.browser.depth
        self._search.placeholder = f"Search {('sessions', 'agents', 'steps')[depth]}"
        self._search.value = self.browser.searches[depth]
        self._search.display = True
        self.screen.set_focus(self._search)
        self._changed()

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._search.display:
            self.browser.search(event.value)

    def on_input_submitted(self) -> None:
        self._close_search()

    def _close_search(self) -> None:
        self._search.display = False
        self.screen.set_focus(None)
        self._changed()

    def action_follow(self) -> None:
        follows = self.browser.follows_subagents = not self.browser.follows_subagents
        self.browser.sessions.pin()
        self._say("Following new subagents" if follows else "No longer following new subagents")

    # Doing

    def action_choose(self, key: str) -> None:
        if action := self._action_for(key):
            self.browser.sessions.pin()
            self.run_worker(self._perform(action))
        elif self.browser.row:
            self._say(_UNAVAILABLE[key])

    def action_copy(self) -> None:
        chosen = self.browser.detail.chosen
        if chosen and chosen.copy:
            self.run_worker(self._copy(chosen.copy))
        else:
            self._say("There is nothing here to copy")

    def action_transcript(self) -> None:
        if not (path := self._transcript):
            self._say("It has no transcript, or privacy is on")
            return
        try:
            page(Path(path), self.suspend)
        except UserError as error:
            self._say(str(error), "failed")

    def action_legend(self) -> None:
        self.browser.display = self._legend.display
        self._legend.display = not self._legend.display
        self._changed()

    def action_dark_or_light(self) -> None:
        self._is_dark = not self._is_dark
        self._apply_theme()
        self._changed()

    def _action_for(self, key: str) -> SessionAction | None:
        deck, row = self.browser.deck, self.browser.row
        choices = deck.choices[row.key] if deck and row else ()
        acts = (choice.act for choice in choices if choice.id in _CHOICES[key])
        return next((act for act in acts if isinstance(act, SessionAction)), None)

    @property
    def _transcript(self) -> str:
        session = self.browser.session if self.browser.session_stream.is_current else None
        return session.overview.transcript if session else ""

    def _mark_read(self) -> None:
        if (row := self.browser.row) and row.unread:
            self.run_worker(perform(SessionAction("read", row.key)))

    async def _copy(self, text: str) -> None:
        self.copy_to_clipboard(text)
        lines = words.count(text.count("\n") + 1, "line")
        if await asyncio.to_thread(copy, text):
            self._say(f"Copied {lines}", "done")
        else:  # a terminal does not say whether it took them
            self._say(f"Sent {lines} to the terminal's clipboard")

    async def _perform(self, action: SessionAction) -> None:
        receipt = await perform(action)
        self._say(receipt.text, "done" if receipt.taken else "failed")

    # Telling

    def _toasts_came(self, latest: list[Told]) -> None:
        for told in latest:
            if told not in self._told:
                self._say(told.toast.text, told.toast.state.value)
                if told.rings:
                    self.bell()
        self._told = latest

    def _say(self, text: str, state: str | None = None) -> None:
        line = Line((mark(state), Span(clean(text)))[state is None :], fill="chosen")
        self._note = (time.monotonic() + _NOTE_SECONDS, line)
        self._changed()

    def _tick(self) -> None:
        for panel in self.browser.panels:
            panel.repaint()
        self._changed()

    def _changed(self) -> None:
        browser, width = self.browser, self.size.width
        if self._to_open:
            self._open_when_listed()
        lost_at = browser.lost[0] if browser.lost else None
        ink = Ink(self._is_dark)
        for panel in (*browser.panels, self._legend, self._header, self._footer):
            wanted = Ink(self._is_dark, bool(lost_at)) if panel in browser.panels else ink
            if panel.ink != wanted:
                panel.ink, panel.stopped_at = wanted, lost_at if wanted.stale else None
                panel.repaint()
        lines = [*self._header_lines(), BLANK]
        self._header.styles.height = len(lines)
        self._header.show(lines)
        until, note = self._note
        # Its height does not follow the hints, or the lists would jump as the cursor moves.
        is_double = width < _ROOM_FOR_HINTS and self.size.height >= _ROOM_FOR_TWO_LINES
        keys = footer(self._hints(), width, 1 + is_double, is_typing=self._search.display)
        self._footer.styles.height = 1 + len(keys)
        self._footer.show([note if time.monotonic() < until else BLANK, *keys])
        if self._legend.display:
            self._legend.show([], legend(width))

    def _open_when_listed(self) -> None:
        browser = self.browser
        if not (browser.deck and browser.deck_stream.is_current):
            return
        if row := next((row for row in browser.deck.deck.rows if row.id == self._to_open), None):
            self._to_open = None
            browser.sessions.choose(row.key)
            self.action_deeper()
        elif not browser.deck.loading:
            browser.filter = "ended" if browser.filter is None else None
            if browser.filter is None:
                self._to_open = None
                self._say("That session is too old for this view. `sidelight status ID` prints it")
            browser.settle()

    def _header_lines(self) -> list[Line]:
        deck, lost = self.browser.deck, self.browser.lost
        if lost:
            since = f" since {words.clock(datetime.fromtimestamp(lost[0]))}" if deck else ""
            title = Span(f"{'Relay lost' if deck else 'No relay'}{since}", "failed", True)
            return [Line((mark("unknown", "failed"), title, muted(f"   {lost[1]} Trying again.")))]
        return header(deck.deck, self.size.width) if deck else [Line((muted("Connecting…"),))]

    def _hints(self) -> list[Hint]:
        """Those that would do something now, the most useful first."""
        browser, step = self.browser, self.browser.detail.chosen
        if self._legend.display:
            return [("esc", "back")]
        if self._search.display:
            return [("enter", "keep"), ("esc", "clear")]
        at_top, is_problem = browser.depth == SESSIONS, step and step.key == PROBLEM
        acts = {key: _CHOICES[key][act.kind] for key in _CHOICES if (act := self._action_for(key))}
        hints = {
            "enter": browser.can_go_deeper and "open",
            "esc": (not at_top or browser.searches[SESSIONS] or browser.filter) and "back",
            "g": acts.get("g"),
            "c": "copy facts" if is_problem else not at_top and step and step.copy and "copy",
            "0-9": browser.session and browser.session.tree.total > 1 and "agent",
            "f": at_top and "filter",
            "/": "search",
            "a": browser.row and ("unfollow" if browser.follows_subagents else "follow new"),
            "d": acts.get("d"),
            "o": self._transcript and "transcript",
            "m": acts.get("m"),
        }
        return [(key, text) for key, text in hints.items() if text and isinstance(text, str)]

    def _apply_theme(self) -> None:
        self.theme = "textual-dark" if self._is_dark else "textual-light"
        named = colours(self._is_dark)
        self.screen.styles.background = named["background"]
        self._search.styles.background, self._search.styles.color = named["chosen"], named["text"]
