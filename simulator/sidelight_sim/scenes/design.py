"""An ordinary afternoon: four sessions, and the first one or two of them alone."""

from typing import Any

from msgspec.structs import replace

from sidelight.fleet import events as ev
from sidelight.fleet.model import AgentState, Phase, WorkflowAgent
from sidelight.history.model import Task
from sidelight_sim.scenes.stage import (
    DAY,
    GPT,
    HAIKU,
    HOUR,
    MINUTE,
    NOW,
    OPUS,
    SONNET,
    Actor,
    Scene,
    Stage,
)

WEEK = (2.1, 0.6, 17.4, 22.9, 13.2, 20.5)
_MIGRATE = "npm run migrate -- \\\n  --env staging \\\n  --to 0042_order_totals"
_OLD_FEED = """export function feed(posts: Post[]) {
  const items = posts.map(toItem);
  return render(items);
}"""
_NEW_FEED = """export function feed(posts: Post[], tag?: string) {
  const items = posts
    .filter(hasTag(tag))
    .map(toItem);
  return render(items);
}"""


def design() -> Scene:
    stage = Stage()
    for cast in (_shop_api, _blog, _infra, _docs_site):
        cast(stage)
    return replace(stage.scene(WEEK), tasks=_earlier_tasks())


def one() -> Scene:
    stage = Stage()
    _infra(stage)
    return stage.scene(WEEK)


def two() -> Scene:
    stage = Stage()
    _shop_api(stage)
    _infra(stage)
    return stage.scene(WEEK)


def _shop_api(stage: Stage) -> None:
    main = stage.session("shop-api", 5 * HOUR, branch="order-totals", title="Order totals")
    main.prompt("Fix the rounding in the cart total")
    main.read("src/cart.ts")
    main.wait_for_user("npm test", 3 * MINUTE)
    main.spend(310, 1.05)
    main.until(4.7 * HOUR).finish("Totals now round once, at the end.")
    main.until(9 * MINUTE).prompt("Store order totals and migrate staging")
    main.context(31, "high")
    main.read("db/schema.sql", "src/orders.ts")
    main.spend(420, 1.41)
    call = main.call("Workflow", "Started", name="Migrate")
    main.tell(ev.WorkflowSeen, "migrate", "Migrate", call)
    survey = [_surveyor(main, part) for part in ("orders", "invoices", "refunds", "reports")]
    main.until(3 * MINUTE)
    backfill, staging, types = (
        main.spawn("worker", task, SONNET, "migrate")
        for task in ("Write the backfill", "Migrate staging", "Update the types")
    )
    backfill.call("Write", "Created", file_path="db/0042_order_totals.sql", content="ALTER TABLE")
    backfill.spend(64, 0.31)
    backfill.until(100).finish("The backfill runs in batches of 500.")
    staging.spend(52, 0.25)
    staging.until(42).ask("Bash", command=_MIGRATE, description="Apply the orders migration")
    types.spend(41, 0.20)
    types.until(20).ask(
        "Edit",
        file_path="/home/dev/shop-api/src/types.ts",
        old_string="  items: Item[];",
        new_string="  items: Item[];\n  totalCents: number;",
    )
    checks = [WorkflowAgent(label=label, state="idle") for label in ("Run the tests", "Review")]
    phases = (
        Phase(title="Survey", agents=survey),
        Phase(
            title="Apply",
            agents=[_cell(backfill, "done"), _cell(staging, "working"), _cell(types, "working")],
        ),
        Phase(title="Verify", agents=checks),
    )
    types.tell(ev.WorkflowSeen, "migrate", phases=phases)


def _surveyor(main: Actor, part: str) -> WorkflowAgent:
    agent = main.spawn("scout", f"Find where {part} use totals", HAIKU, "migrate")
    agent.read(f"src/{part}.ts")
    agent.spend(38, 0.05)
    agent.at += 70
    agent.finish(f"{part.title()} add up their lines in two places.")
    return _cell(agent, "done")


def _cell(agent: Actor, state: AgentState) -> WorkflowAgent:
    label = agent.session.agents[agent.id].task or ""
    return WorkflowAgent(label=label, state=state, agent_id=agent.id)


def _blog(stage: Stage) -> None:
    main = stage.session("blog", 4 * MINUTE, GPT, "codex")
    main.prompt("Add an RSS feed for tags")
    main.context(18, "medium")
    main.read("src/feed.ts", "src/tags.ts")
    main.say("The feed takes all posts. I will give it an optional tag.")
    main.spend(290, 0.88)
    main.until(3).tell(ev.LimitRead, 300, 12.0, NOW + 4 * HOUR + 8 * MINUTE)
    path = "/home/dev/blog/src/feed.ts"
    main.call("Edit", "", "pending", file_path=path, old_string=_OLD_FEED, new_string=_NEW_FEED)


def _infra(stage: Stage) -> None:
    main = stage.session("infra", 12 * MINUTE, branch="config-loader")
    main.prompt("Move every service to the new config loader")
    main.context(48, "xhigh")
    steps = ("Read", "Plan", "Port the gateway", "Find the other callers", "Port", "Test", "Tidy")
    statuses = ["completed"] * 3 + ["in_progress"] + ["pending"] * 3
    main.tell(ev.TodosListed, tuple(zip(statuses, steps, strict=True)))
    main.read("README.md", "src/config.ts", "src/gateway.ts", "test/gateway.test.ts")
    main.call("Bash", "1 failing: loads the defaults", "failed", 8.2, command="npm test")
    main.say("The gateway still reads the old keys. I will port it first.")
    main.call(
        "Edit",
        "The file has been updated.",
        file_path="/home/dev/infra/src/gateway.ts",
        old_string="const port = env.PORT;\nlisten(port);",
        new_string="const config = loadConfig();\nlisten(config.port);",
    )
    main.call("Bash", "42 passing", took=7.9, command="npm test")
    main.read("deploy/staging.tf", "deploy/gateway.tf")
    main.spend(1400, 5.32)
    worker = main.until(8 * MINUTE).spawn("Worker", "Probe the staging firewall", SONNET)
    worker.read("firewall/rules.tf")
    worker.spend(48, 0.24)
    worker.until(7 * MINUTE).fail("refusal", "Declined", category="cyber", request_ids=("req_01",))
    for ago in (11, 6, 2):
        main.until(ago * MINUTE).tell(ev.Advised, f"advice{ago}", True)
    main.until(115).read("services/README.md", "jobs/README.md", "package.json", "tsconfig.json")
    main.say("Three agents will look for the remaining callers.")
    places = (("services", 16, 142), ("jobs", 5, 118), ("src", 3, 96))
    explorers = [main.spawn("Explore", f"Find callers in {it[0]}/", HAIKU) for it in places]
    for agent, (place, files, thousands) in zip(explorers, places, strict=True):
        agent.spend(thousands, 0.18)
        agent.until(60).read(*(f"{place}/part{number}.ts" for number in range(1, files)))
    explorers[0].until(4).call("Read", "", "pending", file_path="services/billing/settings.ts")
    explorers[1].until(3).call("Read", "", "pending", file_path="jobs/nightly.ts")
    explorers[2].until(2).call("Grep", "", "pending", pattern="loadConfig", path="src/")
    main.until(30).tell(ev.LimitRead, 300, 62.0, NOW + 88 * MINUTE)
    main.tell(ev.LimitRead, 10080, 31.0, NOW + 3 * DAY - 5 * HOUR - 32 * MINUTE)


def _docs_site(stage: Stage) -> None:
    main = stage.session("docs-site", 2 * HOUR, SONNET)
    main.prompt("Rewrite the install page")
    main.read("docs/install.md")
    main.spend(30, 0.09)
    main.until(2 * HOUR - 3 * MINUTE).finish(ending="interrupt")
    main.until(7 * MINUTE).prompt("Check the docs for broken links")
    main.context(12, "medium")
    main.wait_for_user("npx linkcheck docs", 50)
    main.spend(85, 0.22)
    main.until(2 * MINUTE).finish("Fixed the 4 broken links.")


def _earlier_tasks() -> list[Task]:
    return [
        _task("shop-api", "Add coupons to the cart", 21, 48, 9.8, commits=("4f2a91c",)),
        _task("infra", "Upgrade the gateway's TLS", 24, 31, 6.4, tests="failed"),
        _task("blog", "Add a sitemap", 27, 12, 4.3, tests="passed", commits=("be01d77",)),
        _task("docs-site", "Explain the new settings", 50, 26, 13.2),
    ]


def _task(project: str, title: str, hours_ago: int, minutes: int, usd: float, **facts: Any) -> Task:
    began = NOW - hours_ago * HOUR
    counts: dict[str, Any] = {name: 0 for name, kind in Task.__annotations__.items() if kind is int}
    counts |= {"commits": (), "tests": None, **facts}
    return Task(
        id=title,
        session=title,
        client="claude",
        machine=None,
        project=project,
        cwd=f"/home/dev/{project}",
        branch="main",
        title=title,
        category="coding",
        started_at=began,
        ended_at=began + minutes * MINUTE,
        closed=True,
        ending="stop",
        models=(OPUS,),
        effort=None,
        priced_usd=usd,
        worked_seconds=minutes * 50,
        waited_seconds=minutes * 10,
        **counts,
    )
