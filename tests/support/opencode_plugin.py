"""The installed plugin, run by Node in OpenCode's place, and a relay for it to talk to."""

import asyncio
import json
import re
import subprocess
import time
from contextlib import contextmanager

from sidelight.acts import Answer
from sidelight.api import published
from sidelight.relay.app import Options, Relay
from sidelight.relay.background import in_background
from sidelight.settings.store import load_settings, update_settings
from sidelight.setup import hooks
from sidelight.sources.clients import CLIENTS
from sidelight.sources.steering import SteeringContext
from tests.support.relay import until
from tests.support.replay import CAPTURES, json_lines

# Events come in as lines, and each call that the plugin makes goes out as one. Version 2 loads a
# copy for each of two projects, and gives both every event.
HOST = """
import { EventEmitter, on } from "node:events"
import { createInterface } from "node:readline"
import plugin from "./plugin.mjs"
const note = (name) => async (given) => {
  if (given.text === "refuse") throw new Error("No such model")
  console.log(JSON.stringify([name, given]))
}
const lines = createInterface({ input: process.stdin })
if (process.argv.includes("--service")) {
  const bus = new EventEmitter()
  const closers = ["/shop", "/home/sam/blog"].map((directory) => {
    const events = on(bus, "event")
    const get = async () => ({ location: { directory }, time: { created: Date.now() - 1e6 } })
    return plugin.setup({
      location: { directory },
      event: { async *subscribe() { for await (const [event] of events) yield event } },
      permission: { reply: note("reply") },
      session: { get, interrupt: note("interrupt"), prompt: note("prompt") },
    })
  })
  for await (const line of lines) bus.emit("event", JSON.parse(line))
  await Promise.all(closers.map((close) => close()))
} else {
  const client = {
    postSessionIdPermissionsPermissionId: note("respond"),
    _client: { post: note("post") },
    session: { abort: note("abort"), promptAsync: note("promptAsync") },
  }
  const hooks = await (plugin.server ?? plugin)({ client, directory: "/blog" })
  for await (const line of lines) await hooks.event({ event: JSON.parse(line) })
  await hooks.dispose()
}
"""


class Plugin:
    def __init__(self, process):
        self.process = process

    def send(self, *events):
        print(*map(json.dumps, events), sep="\n", file=self.process.stdin, flush=True)

    def call(self):
        """The name and argument of its next call to OpenCode."""
        return tuple(json.loads(self.process.stdout.readline()))

    def leaves_quietly(self):
        return (*self.process.communicate(timeout=30), self.process.returncode) == ("", "", 0)


@contextmanager
def plugin(directory, version=1):
    source = hooks.with_hooks("opencode", "", directory, load_settings())
    (directory / "plugin.mjs").write_text(source, "utf-8")
    (directory / "host.mjs").write_text(HOST)
    command = ["node", directory / "host.mjs", *["--service"] * (version == 2)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, encoding="utf-8", **pipes) as process:
        try:
            yield Plugin(process)
        finally:
            process.kill()


def recorded(version, name):
    lines = json_lines(CAPTURES / version / name / "hooks.jsonl")
    text = json.dumps([line["payload"] for line in lines if "type" in line["payload"]])
    shift = int((time.time() - lines[-1]["t"]) * 1000)  # the relay drops what is long over
    return json.loads(re.sub(r"(?<=: )\d{13}\b", lambda found: str(int(found[0]) + shift), text))


class Answering:
    """A real relay in a thread, and what its gate does once it has passed an act."""

    def __init__(self):
        update_settings({("approvals",): True})
        self.relay = Relay(load_settings(), Options(use_own_displays=False))

    async def serve(self, stop, ready):
        self.loop = asyncio.get_running_loop()
        await self.relay.run(stop, ready)

    def run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop).result(30)

    def call(self, function, *arguments):
        async def on_loop():
            return function(*arguments)

        return self.run(on_loop())

    def session(self, id):
        return until(lambda: self.relay.store.fleet.sessions.get(f"opencode:{id}"))

    def offers(self):
        return self.call(self.relay.held_requests.offers)

    def answer(self, verdict, always=False, **more):
        """Returns the offer that it took."""
        ((session, request, offer),) = until(self.offers)
        grant = offer.extras.grants[0] if always else None
        answer = Answer(session.key, request, verdict, subject=offer.subject, grant=grant, **more)
        self.call(self.relay.held_requests.answer, "test", answer)
        return offer

    def steerer(self):
        source = until(lambda: self.relay.watcher.readers["opencode"].source)
        context = SteeringContext(source, [], published.answers_dir(), print)
        return CLIENTS["opencode"].steerer(context)


@contextmanager
def answering():
    made = Answering()
    with published.only_relay(), in_background(made.serve):
        yield made
