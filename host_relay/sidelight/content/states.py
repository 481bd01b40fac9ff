"""Each state's words, mark and colour, and which state stands for an agent."""

from msgspec import Struct

from sidelight.fleet.model import MAIN, Agent, Session, State


class Look(Struct, frozen=True):
    label: str
    character: str
    dark: str  # on a dark background
    light: str
    terminal: str  # a colour or "dim"


_GREY = ("#9ca6b4", "#545c68", "dim")
LOOKS = {
    "needs_you": Look("needs you", "▲", "#ffb224", "#8a5000", "yellow"),
    "failed": Look("failed", "✗", "#ff7870", "#b81c1c", "red"),
    "refused": Look("refused", "⊖", "#c9a0ff", "#7036c8", "magenta"),
    "working": Look("working", "◐", "#5ca8ff", "#1456c0", "bright_blue"),
    "done": Look("done", "✓", "#46cc7c", "#0c6832", "green"),
    "idle": Look("idle", "○", *_GREY),
    "unknown": Look("unknown", "?", *_GREY),
    "ended": Look("ended", "·", *_GREY),
    "stopped": Look("stopped", "·", *_GREY),  # of an agent, a call or a task
}
# The other colours, as (dark, light). What needs you is filled with `alert`.
PALETTE = {
    "background": ("#080c10", "#e7ebef"),
    "card": ("#181c21", "#ffffff"),
    "track": ("#394152", "#c4cad4"),
    "text": ("#f4f6f8", "#101318"),
    "muted": ("#a5aebd", "#505864"),
    "alert": ("#ffb224", "#ffb224"),
    "on_alert": ("#080c10", "#101318"),
    "added": ("#143c26", "#cfefd8"),
    "removed": ("#481c1c", "#fbdcda"),
}

LIVE = ("needs_you", "working")
# Of several agents, the state that comes first here stands for them all.
PRECEDENCE = (*LIVE, "unknown", "failed", "refused", "stopped", "done", "idle")
_ENDINGS = {
    "stop": ("done", "done"),
    "error": ("failed", "failed"),
    "refusal": ("refused", "refused"),
    "interrupt": ("stopped", "interrupted"),
    "next_prompt": ("stopped", "interrupted"),
    "exit": ("stopped", "exited"),
}


def turn_ending(ending: str | None) -> tuple[str, str]:
    """The state that marks it, and its words."""
    return _ENDINGS.get(ending or "", ("unknown", "ending unknown"))


def limit_tint(used_percent: float) -> str | None:
    """The state whose colour a limit takes, once it is nearly used."""
    return "failed" if used_percent >= 100 else "needs_you" if used_percent >= 85 else None


def session_state(session: Session) -> State:
    """Nothing is claimed of a session whose machine has gone silent."""
    is_silent = session.stale_since is not None and session.state != State.ENDED
    return State.UNKNOWN if is_silent else session.state


def is_reachable(session: Session) -> bool:
    return session.state != State.ENDED and not (session.stale_since or session.exited_at)


def unless_silent(session: Session, state: str) -> str:
    """What was running when its machine went silent may not be now."""
    return "unknown" if session.stale_since and state in LIVE else state


def agent_state(session: Session, agent: Agent) -> str:
    if agent.id == MAIN and session.state != State.NEEDS_YOU:
        return unless_silent(session, session.state.value)
    subagent_asks = agent.id == MAIN and agent.state != "needs_you"
    return unless_silent(session, "working" if subagent_asks else agent.state)
