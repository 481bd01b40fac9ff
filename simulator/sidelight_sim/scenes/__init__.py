"""Fixed fleets at a fixed time, which give the same pixels on every computer."""

from collections.abc import Callable
from datetime import UTC
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from sidelight.acts import Controls, Extras, Grant, Offer
from sidelight.content.states import LIVE
from sidelight.fleet.model import Request, Session
from sidelight.frontends.board.screens.page import Context
from sidelight.settings.schema import Settings
from sidelight_sim.scenes.design import design, one, two
from sidelight_sim.scenes.extremes import crowd, empty, scripts, trouble
from sidelight_sim.scenes.stage import NOW, Scene

if TYPE_CHECKING:
    from sidelight.frontends.board.display import Display

__all__ = ["NOW", "SCENES", "Scene", "SceneDesk", "scene_context"]

SCENES: dict[str, Callable[[], Scene]] = {
    scene.__name__: scene for scene in (design, empty, one, two, scripts, crowd, trouble)
}


def scene_context(
    name: str, capacity: dict[str, Any], epaper: bool = False, answering: bool = False
) -> Context:
    """`answering` offers its requests and controls, as to a display that is enrolled."""
    scene = SCENES[name]()
    sessions = list(scene.sessions.values()) if answering else []
    return Context(
        now=NOW,
        capacity=capacity,
        sessions=scene.sessions,
        limits=scene.limits,
        timeline=scene.timeline,
        week=scene.week,
        tasks=scene.tasks,
        epoch=NOW,
        zone=UTC,
        epaper=epaper,
        frozen=True,
        warning=scene.warning,
        offers={it.id: _offer(it) for session in sessions for it in session.requests},
        controls={session.key: _controls(session) for session in sessions},
    )


def _offer(request: Request) -> Offer:
    rule = Grant("rule", f"{request.tool}({' '.join(request.target.split()[:3])}:*)")
    return Offer(extras=Extras((rule,), reason=True, stop=True), reasons=("Find another way",))


def _controls(session: Session) -> Controls:
    prompts = ("Go on", "Commit")
    if session.state in LIVE:
        return Controls(session.key, "now", "queued", prompts=prompts)
    return Controls(session.key, None, "now", prompts=prompts)


class SceneDesk:
    """Serves a scene to a display. While `answering`, that opens on the first request.

    `steering` offers only the controls, so that no request covers them.
    """

    def __init__(self, name: str, answering: bool = False, steering: bool = False) -> None:
        self.settings = Settings()
        context = scene_context(name, {}, answering=answering or steering)
        self._context = context if answering else replace(context, offers={})

    def context(self, display: "Display") -> Context:
        hello = display.hello
        return replace(self._context, capacity=hello.capacity, epaper=hello.kind == "epaper")
