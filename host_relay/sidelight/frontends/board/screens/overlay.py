"""The keys that every view carries, whatever its shape: the toast, the LED, staying awake."""

from typing import NamedTuple

from sidelight.fleet.model import State
from sidelight.frontends.board.screens.page import Context, View
from sidelight.frontends.marks import state_index

_RED, _GREEN, _BLUE = 4, 2, 1
_LED = {
    State.NEEDS_YOU: _RED | _GREEN,
    State.FAILED: _RED,
    State.REFUSED: _RED | _BLUE,
    State.DONE: _GREEN,
}


class Toast(NamedTuple):
    state: State
    text: str
    until: float  # monotonic
    is_notice: bool  # or else a reply to the user, which no notice may replace


def overlay(view: View, ctx: Context, toast: Toast | None) -> View:
    states = {session.state for session in ctx.sessions.values() if not session.stale_since}
    waiting = State.NEEDS_YOU in states
    lit = State.NEEDS_YOU if waiting else toast.state if toast else State.IDLE
    extras = {
        "live": int(waiting or State.WORKING in states),
        "led": _LED.get(lit, 0) if ctx.led else 0,
        "toast": toast and [state_index(toast.state), toast.text],
    }
    # A key costs bytes on the wire only when it is there.
    return {key: value for key, value in (view | extras).items() if value or key not in extras}
