"""Where one display is among the screens, and when it moves by itself."""

from msgspec.structs import replace

from sidelight.acts import Act, SessionAction
from sidelight.frontends.board.screens import build
from sidelight.frontends.board.screens.page import Context, Page, Route

RETURN_AFTER = 45.0  # seconds untouched
_PAPER_RETURN_AFTER = 120.0
_IN_USE_FOR = 10.0  # seconds after a touch in which only an answerable request interrupts
_DEEPEST = 16


class Navigator:
    """Every `now` is monotonic."""

    def __init__(self, home: Route) -> None:
        self._home = home
        self._trail = [home]
        self._touched_at = self._moved_at = float("-inf")
        self._known_requests: set[str] = set()
        self._untold_requests: set[str] = set()  # that came while it was in use
        self._known_offers: set[str] = set()
        self._known_spawn: float | None = None
        self._reading: str | None = None
        self._seen: frozenset[str] = frozenset()
        self.moves = 0

    def touch(self, now: float) -> None:
        self._touched_at = self._moved_at = now

    def go(self, route: Route) -> None:
        if route.screen == "deck":
            self._set([route])
        else:
            beside = route.screen == self._trail[-1].screen and not route.deeper
            stay = self._trail[:-1] if beside else self._trail
            self._set([*stay[-_DEEPEST:], replace(route, deeper=False)])

    def back(self) -> None:
        self._set(self._trail[:-1] or [Route()])

    def acted(self, act: Act | SessionAction) -> None:
        """Leave a question that has been answered, and a session that has been dismissed."""
        route = self._trail[-1]
        if isinstance(act, SessionAction) and act.kind == "dismiss":
            self._set([Route()])
        elif route.screen == "actions" and route.item:
            self.back()

    def saw(self, page: Page) -> None:
        """Note that the board has painted this page."""
        if page.route.item != self._reading:
            self._reading, self._seen = page.route.item, frozenset()
        if page.page_id:
            self._seen |= {page.page_id}

    def page(self, ctx: Context, follow_subagents: bool, now: float) -> Page:
        self._notice_requests(ctx, now)
        self._notice_subagents(ctx, follow_subagents and not ctx.epaper, now)
        route = self._trail[-1]
        answering = route.screen == "request" and route.item in ctx.offers
        patience = _PAPER_RETURN_AFTER if ctx.epaper else RETURN_AFTER
        if now - self._moved_at > patience and not answering:
            self._set([self._home])
        return self._build(ctx)

    def _build(self, ctx: Context) -> Page:
        route = self._trail[-1]
        if route.screen == "request" and route.item and route.item not in self._known_requests:
            if not self._known_requests and len(self._trail) > 1:
                self.back()
                return self._build(ctx)
            route = Route("request")  # the next one starts from its first page
        page = build(route, replace(ctx, seen=self._seen))
        # Stay on the session or request that was picked, but keep following its end.
        if len(self._trail) > 1 or route.screen == "request":
            self._trail[-1] = replace(page.route, page=route.page)
        return page

    def _notice_requests(self, ctx: Context, now: float) -> None:
        owners = {it.id: key for key, session in ctx.sessions.items() for it in session.requests}
        requests, route = set(owners), self._trail[-1]
        untold = requests & self._untold_requests | requests - self._known_requests
        if wanted := self._takes_the_screen(ctx, requests, now):
            self.go(Route("request", owners[wanted], item=wanted))
            self._moved_at = now
        elif untold and route.screen != "request" and self._is_free(now):
            self._set([self._home])
        is_told = self._trail[-1].screen in ("deck", "request", self._home.screen)
        self._untold_requests = set() if is_told else untold
        self._known_requests = requests
        self._known_offers = requests & ctx.offers.keys()

    def _takes_the_screen(self, ctx: Context, requests: set[str], now: float) -> str | None:
        """A new offer does. It displaces another only if it alone holds its agent up."""
        route = self._trail[-1]
        new = [id for id in ctx.offers if id in requests and id not in self._known_offers]
        current = ctx.offers.get(route.item or "") if route.screen == "request" else None
        if current is None:
            return next(iter(new), None)
        if current.deadline is not None or not self._is_free(now):
            return None
        return next((id for id in new if ctx.offers[id].deadline is not None), None)

    def _notice_subagents(self, ctx: Context, follow: bool, now: float) -> None:
        known, self._known_spawn = self._known_spawn, ctx.now
        if known is None or not follow or self._known_requests or not self._is_free(now):
            return
        for moment in reversed(ctx.timeline):
            # Files tell of an agent a moment after it starts.
            if moment.at < known - 5:
                return
            if moment.kind == "spawned" and moment.session in ctx.sessions:
                self._set([self._home, Route("agent", moment.session, moment.agent_id)])
                self._moved_at = now
                return

    def _is_free(self, now: float) -> bool:
        return now - self._touched_at > _IN_USE_FOR

    def _set(self, trail: list[Route]) -> None:
        if trail[-1] != self._trail[-1]:
            self.moves += 1
        self._trail = trail
