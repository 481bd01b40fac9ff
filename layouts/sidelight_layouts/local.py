"""What a board knows without the relay, and the texts that it ticks by its own clock."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

AGE, TIMER, COUNTDOWN = range(3)


class Local:
    def __init__(self) -> None:
        self.clock = 0  # seconds, on the scale of a view's stamps
        self.pressed: str | None = None  # the action under a finger
        self.focus: str | None = None  # the action that a button would take
        self.hold = 0  # percent
        self.banner: str | None = None  # why the view may no longer be true
        self.link: str | None = None
        self.battery: int | None = None  # percent


def text_at(text: "Any", clock: int) -> str:
    """A view's text is a string, a stamp, or [stamp, style, before, after]."""
    if isinstance(text, str):
        return text
    stamp, style, before, after = (text, AGE, "", "") if isinstance(text, int) else text
    seconds = max(0, stamp - clock if style == COUNTDOWN else clock - stamp)
    if style != AGE and seconds < 3600:
        return f"{before}{seconds // 60}:{seconds % 60:02d}{after}"
    if seconds < 60:
        return f"{before}{seconds}s{after}"
    if seconds < 3600:
        return f"{before}{seconds // 60}m{after}"
    if seconds < 172_800:
        return f"{before}{seconds // 3600}h{after}"
    return f"{before}{seconds // 86_400}d{after}"


def next_change(text: "Any", clock: int) -> int:
    """The earliest that a ticking text can read otherwise."""
    stamp, style = (text, AGE) if isinstance(text, int) else (text[0], text[1])
    seconds: int = clock - stamp
    return clock + (60 - seconds % 60 if style == AGE and seconds >= 60 else 1)
