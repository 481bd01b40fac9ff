"""The front ends that run inside the relay. None is imported until it is needed."""

from collections.abc import Callable
from typing import NamedTuple

from sidelight.frontends.base import FrontEnd, Options, Services
from sidelight.settings.schema import Settings


class Entry(NamedTuple):
    name: str
    load: Callable[[], Callable[[Services], FrontEnd]]  # imports it; called in a thread
    # It starts once this is true, or at the first request below one of its paths.
    is_wanted: Callable[[Settings, Options], bool]
    paths: tuple[str, ...] = ()  # such as "/v1/web"
    # Its paths then take only a token of its own, which is published as run/NAME.json.
    has_own_token: bool = False


def _board() -> Callable[[Services], FrontEnd]:
    from sidelight.frontends.board.front_end import BoardFrontEnd

    return BoardFrontEnd


def _notify() -> Callable[[Services], FrontEnd]:
    from sidelight.frontends.notify.front_end import NotifyFrontEnd

    return NotifyFrontEnd


def _web() -> Callable[[Services], FrontEnd]:
    from sidelight.frontends.web.front_end import WebFrontEnd

    return WebFrontEnd


def _watch() -> Callable[[Services], FrontEnd]:
    from sidelight.frontends.terminal.watch.front_end import WatchFrontEnd

    return WatchFrontEnd


def _stream_deck() -> Callable[[Services], FrontEnd]:
    from sidelight.frontends.streamdeck.front_end import StreamDeckFrontEnd

    return StreamDeckFrontEnd


FRONT_ENDS = [
    Entry("web", _web, lambda settings, options: settings.web.enabled, ("/v1/web",)),
    Entry("watch", _watch, lambda settings, options: False, ("/v1/watch",)),
    Entry(
        "streamdeck",
        _stream_deck,
        lambda settings, options: False,
        ("/v1/streamdeck",),
        has_own_token=True,
    ),
    Entry("notify", _notify, lambda settings, options: settings.notices.has_receivers),
    Entry(
        "board",
        _board,
        lambda settings, options: bool(options.ports) or settings.has_displays,
        ("/v1/simulators", "/v1/loans", "/v1/updates"),
    ),
]
