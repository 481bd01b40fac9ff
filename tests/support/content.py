"""Snapshots of the scenes, and a walk through every screen."""

from datetime import UTC

from msgspec import Struct
from msgspec.structs import astuple

from sidelight.content.parts import Link
from sidelight.content.screens import follow
from sidelight.content.snapshot import Snapshot
from sidelight_sim.scenes import NOW, SCENES


def snapshot(scene, **changes):
    """Of a scene by name, or of a stage."""
    scene = SCENES[scene]() if isinstance(scene, str) else scene.scene()
    facts = {
        name: getattr(scene, name) for name in ("sessions", "limits", "timeline", "week", "tasks")
    }
    return Snapshot(**{"now": NOW, "zone": UTC, **facts, **changes})


def links_in(value):
    if isinstance(value, Link):
        return [value]
    parts = (
        astuple(value) if isinstance(value, Struct) else value if isinstance(value, list) else ()
    )
    return [link for part in parts for link in links_in(part)]


def every_screen(fleet):
    links = [Link(screen) for screen in ("deck", "timeline", "usage", "today")]
    links += [Link("session", key) for key in fleet.sessions]
    seen = set(links)
    while links:
        yield (screen := follow(fleet, links.pop()))
        new = set(links_in(screen)) - seen
        seen |= new
        links += new
