"""What each key shows and does. Pure: a `Context` and a `Route` in, a `Screen` out."""

from sidelight.content.parts import Missing
from sidelight.frontends.streamdeck.screens import home, request, session
from sidelight.frontends.streamdeck.screens.screen import Context, Route, Screen

_BUILDERS = {
    "home": home.sessions,
    "usage": home.usage,
    "notice": home.notice,
    "session": session.opened,
    "options": session.options,
    "prompt": session.prompt,
    "request": request.reading,
    "grant": request.granting,
    "question": request.choosing,
}


def build(ctx: Context, route: Route) -> Screen:
    try:
        return _BUILDERS[route.screen](ctx, route)
    except Missing:
        return home.sessions(ctx, Route())
