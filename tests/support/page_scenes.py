"""The real relay with the simulator's scenes in it, and a past for the page's history."""

import asyncio
import os
import time
from contextlib import contextmanager
from random import Random
from unittest.mock import patch

from sidelight.api.client import find_relay, post_hook
from sidelight.api.published import only_relay
from sidelight.fleet.encoding import encoded
from sidelight.fleet.machines import Machine
from sidelight.relay.app import Options, Relay
from sidelight.relay.background import in_background
from sidelight.settings.store import load_settings
from sidelight_sim.demo import append
from sidelight_sim.demo.actors import Claude
from sidelight_sim.scenes import NOW
from tests.support.relay import until

_WORK = (
    ("shop-api", "Add coupons to the cart", "src/cart.ts"),
    ("infra", "Upgrade the gateway's TLS", "src/gateway.ts"),
    ("blog", "Add a sitemap", "src/sitemap.ts"),
    ("shop-api", "Add paging to the orders list", "src/orders.ts"),
    ("infra", "Move the jobs to the new queue", "jobs/nightly.ts"),
    ("blog", "Add reading times to posts", "src/post.ts"),
    ("shop-api", "Add an export of invoices", "src/invoices.ts"),
)
# How often each passes its tests.
_MODELS = (("claude-opus-5-5", 0.92), ("claude-sonnet-5-5", 0.85), ("claude-haiku-4-5", 0.5))


class SceneRelay:
    _scene = None

    async def run(self, stop, ready):
        self._loop = asyncio.get_running_loop()
        relay = Relay(load_settings(), Options(use_own_displays=False))
        self.store = relay.store
        with only_relay(), self.store.watching(self._keep_scene):
            await relay.run(stop, ready)

    def show(self, scene):
        """It comes in as another machine's fleet would, in place of any earlier scene."""

        async def adopt():
            self._scene = scene
            self.store.adopt({}, [])
            self.store.warn("scene", scene.warning)

        asyncio.run_coroutine_threadsafe(adopt(), self._loop).result()

    def _keep_scene(self):
        """The relay drops machines that it does not know, whenever its settings change."""
        if (scene := self._scene) and not self.store.fleet.machines:
            machine = Machine(
                name="", sessions=scene.sessions, limits=scene.limits, timeline=set(scene.timeline)
            )
            self.store.adopt({"": machine}, [scene.week])

    def hook(self, event, **fields):
        body = {"hook_event_name": event, "session_id": "s1", "cwd": "/home/dev/shop-api"}
        post_hook("claude", encoded(body | fields))


@contextmanager
def scene_clock():
    """The time of the scenes, running on."""
    behind = NOW - time.time()
    with patch("time.time", lambda now=time.time: now() + behind):
        yield


@contextmanager
def scene_relay():
    relay = SceneRelay()
    with in_background(relay.run):
        until(lambda: find_relay() and not relay.store.loading)
        yield relay


def write_past(count, title=None):
    """Transcripts of this many tasks, all too old to be on the deck."""
    random = Random(1)
    for number in range(count):
        project, prompt, file = _WORK[number % len(_WORK)]
        model, skill = _MODELS[number % len(_MODELS)]
        agent = Claude(project, model, NOW - 3600 * (28 + 9 * number + random.random()))
        agent.prompt(title or prompt)
        for _ in range(random.randint(2, 12)):
            agent.use("Read", random.randint(20, 200), file_path=f"{agent.cwd}/{file}")
        old = "export function list() {\n  return rows;\n}"
        new = "export function list(page = 0) {\n  const start = page * SIZE;\n"
        new += "  return rows.slice(start, start + SIZE);\n}"
        agent.use("Edit", 5, file_path=f"{agent.cwd}/{file}", old_string=old, new_string=new)
        has_passed = number != 1 and random.random() < skill
        agent.use("Bash", 30, "42 passed" if has_passed else "1 FAILED", command="npm test")
        agent.finish("Done.")
        for cue in agent.cues:
            if cue.file:
                os.utime(append(cue, cue.file), (cue.at, cue.at))


def links(scene, project):
    """The address of every view, those of a session being that project's."""
    session = next(it for it in scene.sessions.values() if it.project == project)
    within = f"session={session.key}"
    found = {name: name for name in ("deck", "request", "timeline", "usage", "settings")}
    found |= {name: f"{name}?{within}" for name in ("session", "agent", "step")}
    for id in session.workflows:
        found["workflow"] = f"workflow?{within}&item={id}"
        found["agents"] = f"agents?{within}&item={id}&filter=1"
    return found | {"history": "history", "task": "task?item=last", "compare": "compare"}


def visit(page, address):
    """Go there, and wait until it is drawn."""
    page.evaluate(
        """async (address) => {
          location.hash = address;
          for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
        }""",
        address,
    )
    page.locator("[aria-busy]").first.wait_for(state="detached")
