"""Live agents: the demo's actors, with every tool call told by hook and transcript."""

import json
import os
import time
from collections.abc import Iterable
from pathlib import Path

from sidelight.api.client import post_hook
from sidelight_sim.demo.actors import MAIN, Claude, Cue

OUTPUT = "tests/test_cart.py::test_total PASSED\n" * 40  # 1.5 KB


class Session(Claude):
    def start_command(self, command: str, agent: str = MAIN) -> str:
        """Two events: a transcript line, then a hook."""
        call = self.start("Bash", agent, command=command)
        self._tool_hook("PreToolUse", call, command, agent)
        return call

    def end_command(self, call: str, command: str, agent: str = MAIN) -> None:
        """Two events: a hook, then a transcript line."""
        self._tool_hook("PostToolUse", call, command, agent, tool_response={"stdout": OUTPUT})
        self.end(call, OUTPUT, agent, stdout=OUTPUT)

    def take(self) -> list[Cue]:
        """What it has done since this was last called."""
        cues, self.cues = self.cues, []
        return cues

    def _tool_hook(self, event: str, call: str, command: str, agent: str, **more: object) -> None:
        if agent:
            more |= {"agent_id": agent.removeprefix("agent-"), "agent_type": "Explore"}
        self.hook(
            event, tool_name="Bash", tool_input={"command": command}, tool_use_id=call, **more
        )


def session(project: str, at: float | None = None) -> Session:
    return Session(project, "claude-opus-5", time.time() if at is None else at)


def perform(home: Path, cues: Iterable[Cue], hooks: bool = True) -> None:
    for cue in cues:
        if cue.file:
            path = home / cue.client / cue.file
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                file.write(cue.data)
        elif hooks:
            post_hook(cue.client, cue.data)


def open_sessions(home: Path, count: int) -> list[Session]:
    """Each a minute into its turn, and in the client's registry with this process as its own."""
    sessions = [session(f"live-{number}", time.time() - 60) for number in range(count)]
    registry = home / "claude" / "sessions"
    registry.mkdir(parents=True, exist_ok=True)
    for each in sessions:
        each.prompt("Make the checkout tests pass")
        each.end_command(each.start_command("pytest"), "pytest")
        perform(home, each.take(), hooks=False)
        entry = {"pid": os.getpid(), "sessionId": each.id, "cwd": each.cwd}
        (registry / f"{each.id}.json").write_text(json.dumps(entry))
    return sessions
