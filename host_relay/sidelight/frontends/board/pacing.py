"""Which changes are worth a refresh of e-paper."""

from sidelight.content.usage import current_limits
from sidelight.frontends.board.screens.page import Context, Page

_STATES_EVERY = 75.0  # seconds
_NUMBERS_EVERY = 15 * 60.0
# Just over a day, so that midnight's new totals come first and serve for both.
_ANYTHING_EVERY = (24 * 60 + 5) * 60.0


class PaperPacing:
    def __init__(self) -> None:
        self._sent: Page | None = None
        self._sent_at = 0.0
        self._numbers: object = None

    def is_due(self, page: Page, ctx: Context, asked_for: bool, now: float) -> bool:
        """Whether to send this page now. `now` is monotonic."""
        sent, rested = self._sent, now - self._sent_at
        # A limit is read again with every response; only its value is news.
        limits = [(limit.account, round(limit.used_percent)) for limit in current_limits(ctx)]
        numbers = (ctx.week, limits)
        due = (
            sent is None
            or asked_for
            or page.urgent != sent.urgent
            or (page.change_key != sent.change_key and rested >= _STATES_EVERY)
            or (numbers != self._numbers and rested >= _NUMBERS_EVERY)
            or rested >= _ANYTHING_EVERY
        )
        if due:
            self._sent, self._sent_at, self._numbers = page, now, numbers
        return due
