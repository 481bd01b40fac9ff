"""The fleet kept live in a terminal."""

import time
from collections.abc import Iterator

from rich.console import Console
from rich.live import Live
from rich.text import Text

from sidelight.api.state import Json
from sidelight.frontends.terminal.lines import echo, render, span
from sidelight.frontends.terminal.tree import fleet_lines


def show_live(states: Iterator[Json]) -> None:
    """Redraws in place, so that ages tick. A pipe gets the list again after each change."""
    console = Console()
    if not console.is_terminal or console.is_dumb_terminal:
        for state in states:
            echo([*fleet_lines(state, time.time(), brief=True), []])
        return

    def picture() -> Text:
        return Text.from_ansi("\n".join(screen(state, time.time(), *console.size)), no_wrap=True)

    state = next(states)
    with Live(console=console, screen=True, refresh_per_second=1, get_renderable=picture) as live:
        for newer in states:
            state = newer
            live.refresh()


def screen(state: Json, now: float, width: int, height: int) -> list[str]:
    """Where it does not all fit, finished subagents give way first."""
    lines = fleet_lines(state, now, brief=True)
    total = len(lines)
    if total > height:
        sessions = [
            {**one, "agents": [a for a in one["agents"] if a["state"] not in ("done", "stopped")]}
            for one in state["sessions"]
        ]
        lines = fleet_lines({**state, "sessions": sessions}, now, brief=True)[: height - 1]
        lines.append([span(f"… {total - len(lines):,} more", "dim", "")])
    return [render(line, width) for line in lines]
