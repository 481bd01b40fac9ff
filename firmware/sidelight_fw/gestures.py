"""Touches and button presses in, deliberate actions out. Owns no hardware and no clock."""

from sidelight_layouts.canvas import TARGET_ACTION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sidelight_layouts.canvas import Target

NEXT, SELECT, BACK = 1, 2, 4  # button bits
MOVED = "."  # not an action: the user is there, and moved the focus

HOLD_MS = 1000
_RELEASE_WITHIN_MS = 2000  # of a full hold; a stuck panel never lets go in time
_SLOW_RELEASE_WITHIN_MS = 4000  # e-paper takes a while to say "Release"
_LONGEST_TAP_MS = 3000
_LONG_PRESS_MS = 700
_LIFT_MS = 35  # a shorter gap is contact bounce
_LONGEST_GAP_MS = 250  # between two readings; the rest of a stall was not measured, so is no hold
_GUARD_MS = 600  # answers are ignored for this long after the view changes
_QUIET_MS = 400  # a hold must follow this long without contact; phantoms come in bursts
_QUIET_AFTER_STUCK_MS = 3000  # the same, after a contact too long to be a person's
_SLOP = 10  # pixels that a finger may drift outside its target
_FEEDBACK_MS = 400
_FOCUS_MS = 30_000


class Gestures:
    """`pressed`, `focus` and `hold` are what the panel should show.

    An action that starts with "!" must be held, and one with "!" or "?" answers an agent.
    """

    def __init__(self, button_count: int, is_epaper: bool) -> None:
        self.pressed: str | None = None
        self.focus: str | None = None
        self.hold = 0
        self.down = False
        self._button_count = button_count
        self._release_within = _SLOW_RELEASE_WITHIN_MS if is_epaper else _RELEASE_WITHIN_MS
        self._targets: list[Target] = []
        self._long_actions: Sequence[str] = ()
        self._target: Target | None = None
        self._buttons = 0  # those that began this contact; none for a touch
        self._cancelled = False
        self._down_at = self._seen_at = self._answers_from = self._holds_from = 0
        self._held_ms = 0  # milliseconds of this contact

    def set_targets(self, targets: "list[Target]", long_actions: "Sequence[str]" = ()) -> None:
        """Take the targets that are on the panel, and those of them that take a long press."""
        self._targets, self._long_actions = targets, long_actions

    def painted(self, is_new_view: bool, now: int) -> None:
        """Call this once the panel shows all of those targets."""
        if is_new_view:
            self._answers_from = now + _GUARD_MS
            if self.pressed and self.pressed[0] in "!?":
                self.cancel()
        if self.focus and (not self._find(self.focus) or (is_new_view and self.focus[0] in "!?")):
            self.focus = None

    def cancel(self) -> None:
        """Let the present contact, if any, come to nothing."""
        self._cancelled = True
        self.pressed = None
        self.hold = 0

    def in_use(self, now: int) -> bool:
        """Whether a finger is on the panel, or may be coming back to it."""
        return not self._buttons and now - self._seen_at < _FEEDBACK_MS

    def would_answer(self, point: "tuple[int, int] | None", buttons: int) -> bool:
        target = self._target_of(point, buttons)
        return target is not None and target[TARGET_ACTION][0] in "!?"

    def update(
        self, point: "tuple[int, int] | None", buttons: int, ready: bool, now: int
    ) -> "tuple[str, str] | None":
        """Return ("act" or "long", action) for a gesture just completed.

        `ready` says that the panel shows its targets.
        """
        if point or buttons:
            if not self.down:
                self._begin(point, buttons, ready, now)
            self._continue(point, buttons, now)
            action = self.pressed
            is_long = self._held_ms >= _LONG_PRESS_MS and action in self._long_actions
            if is_long and action and action[0] not in "!?":
                self.cancel()
                return "long", action
        elif self.down:
            if now - self._seen_at >= _LIFT_MS:
                action = self._finish(now)
                return ("act", action) if action else None
        elif now - self._seen_at > _FEEDBACK_MS:
            self.pressed = None
            if now - self._seen_at > _FOCUS_MS:
                self.focus = None
        return None

    def _begin(self, point: "tuple[int, int] | None", buttons: int, ready: bool, now: int) -> None:
        self.down = True
        self._down_at = self._seen_at = now
        self._held_ms = 0
        self._buttons = buttons
        self._cancelled = False
        self._target = self._target_of(point, buttons)
        if not buttons:
            self.focus = None
        self.pressed = action = self._target[TARGET_ACTION] if self._target else None
        if action and action[0] in "!?":
            too_soon = now < self._answers_from or (action[0] == "!" and now < self._holds_from)
            if too_soon or not ready:
                self.cancel()

    def _continue(self, point: "tuple[int, int] | None", buttons: int, now: int) -> None:
        self._held_ms += min(now - self._seen_at, _LONGEST_GAP_MS)
        self._seen_at = now
        held = now - self._down_at
        holding = self.pressed is not None and self.pressed[0] == "!"
        if held > (HOLD_MS + self._release_within if holding else _LONGEST_TAP_MS):
            self._holds_from = now + _QUIET_AFTER_STUCK_MS
            self.cancel()
        elif buttons != self._buttons or (
            point and self._target and not _inside(point, self._target, _SLOP)
        ):
            self.cancel()
        elif holding:
            self.hold = min(100, self._held_ms * 100 // HOLD_MS)

    def _finish(self, now: int) -> "str | None":
        self.down = False
        self._holds_from = max(self._holds_from, now + _QUIET_MS)
        full, self.hold = self.hold == 100, 0
        if self._cancelled:
            return None
        if self.pressed:
            if self.pressed[0] == "!" and not full:
                self.pressed = None
            return self.pressed
        long_press = self._seen_at - self._down_at >= _LONG_PRESS_MS
        if self._buttons == NEXT and long_press and self._button_count == 1:
            return self.focus if self.focus and self.focus[0] not in "!?" else None
        if self._buttons == BACK or (self._buttons == NEXT and long_press):
            return "back"
        if self._buttons in (NEXT, SELECT):
            self._move_focus()
            return MOVED
        return None

    def _move_focus(self) -> None:
        actions = [
            target[TARGET_ACTION] for target in self._targets if target[TARGET_ACTION] != "back"
        ]
        if self._find("back"):
            actions.append("back")
        if actions:
            place = actions.index(self.focus) + 1 if self.focus in actions else 0
            self.focus = actions[place % len(actions)]

    def _target_of(self, point: "tuple[int, int] | None", buttons: int) -> "Target | None":
        found = self._find(self.focus) if buttons == SELECT else None
        if point and not buttons:
            for target in self._targets:
                if _inside(point, target, 0):
                    found = target
        return found

    def _find(self, action: "str | None") -> "Target | None":
        for target in self._targets:
            if target[TARGET_ACTION] == action:
                return target
        return None


def _inside(point: tuple[int, int], target: "Target", slop: int) -> bool:
    x, y, width, height, _ = target
    return bool(-slop <= point[0] - x < width + slop and -slop <= point[1] - y < height + slop)
