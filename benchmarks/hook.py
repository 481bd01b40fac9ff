"""What one hook costs the agent, against a Node one-liner that posts the same body."""

import json
import shlex
import shutil
import statistics

from benchmarks.rigs.agents import session
from benchmarks.rigs.processes import SIDELIGHT, relay_process, run
from benchmarks.rigs.scratch import scratch_home
from benchmarks.rows import Row
from sidelight.api.published import hook_json

_NODE = (
    'process.stdin.pipe(require("http").request({url}, {{method: "POST", headers: '
    '{{authorization: {bearer}}}}}, reply => reply.resume()).on("error", () => {{}}))'
)


def measure(quick: bool = False) -> list[Row]:
    rounds, actor = 8 if quick else 60, session("shop-api")
    actor.end_command("call-1", "pytest")
    body = actor.take()[0].data
    with scratch_home() as home:
        run([*SIDELIGHT, "hooks", "install", "--client", "claude", "--yes"])
        installed = json.loads((home / "claude" / "settings.json").read_bytes())
        commands = [installed["hooks"]["PostToolUse"][0]["hooks"][0]["command"]]
        with relay_process() as relay:
            if shutil.which("node"):
                address = json.loads(hook_json("claude").read_bytes())
                url, bearer = json.dumps(address["url"]), json.dumps(f"Bearer {address['token']}")
                commands.append(shlex.join(["node", "-e", _NODE.format(url=url, bearer=bearer)]))
            relay.get("/v1/state")
            on = _compare("on", commands, body, rounds)
            if relay.get("/v1/health")["sources"]["claude"]["hooks"] != rounds * len(commands):
                raise RuntimeError("Not every hook reached the relay.")
        return [on, _compare("off", commands, body, rounds)]


def _compare(state: str, commands: list[str], body: bytes, rounds: int) -> Row:
    times = [[run(["sh", "-c", each], body).seconds for each in commands] for _ in range(rounds)]
    ours, *peer = (statistics.median(each) * 1000 for each in zip(*times, strict=True))
    name, target = f"One hook, relay {state}", "a third of `node -e`"
    if not peer:
        return Row(name, f"{ours:.1f} ms; install Node.js to compare", target)
    figure = f"{ours:.1f} ms; {ours / peer[0]:.0%} of Node's {peer[0]:.0f} ms"
    return Row(name, figure, target, ours <= peer[0] / 3)
