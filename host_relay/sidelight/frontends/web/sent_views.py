"""Sending a page only what it lacks. A busy deck in full would be a megabyte a second."""

from msgspec import Raw
from msgspec.structs import replace

from sidelight.fleet.encoding import encoded
from sidelight.frontends.web.views import View


class SentViews:
    """What one stream last carried for each slot. `static/connection/rows.js` is the other end."""

    def __init__(self) -> None:
        self._views: dict[str, bytes] = {}
        self._places: dict[str, dict[bytes, int]] = {}  # of each row in its list

    def changed(self, views: dict[str, View]) -> dict[str, Raw]:
        """A row that the slot's last view also had is given as its place there."""
        before, self._views = self._views, {slot: encoded(view) for slot, view in views.items()}
        new = (slot for slot, data in self._views.items() if data != before.get(slot))
        return {slot: Raw(encoded(self._shortened(slot, views[slot]))) for slot in new}

    def _shortened(self, slot: str, view: View) -> View:
        rows = [(encoded(row), row) for row in getattr(view.screen, "rows", ())]
        known = self._places.get(slot, {})
        self._places[slot] = {data: place for place, (data, _) in enumerate(rows)}
        if not rows:
            return view
        short = [known.get(data, row) for data, row in rows]
        return replace(view, screen=replace(view.screen, rows=short))
