"""Fleets that try a screen: none, far too many, other scripts, and everything gone wrong."""

from sidelight.fleet import events as ev
from sidelight.fleet.model import AgentState, Phase, WorkflowAgent
from sidelight_sim.scenes.design import WEEK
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

_PROJECTS = ("api", "web", "billing", "search", "mobile", "docs", "etl", "auth")
_TYPES = ("Explore", "Plan", "general-purpose", "code-reviewer", "test-runner")


def empty() -> Scene:
    return Stage().scene()


def scripts() -> Scene:
    stage = Stage()
    for number, (project, prompt, answer) in enumerate(
        (
            ("修复登录", "修复登录页面的错误提示", ""),
            ("Светни", "Добави тъмна тема към сайта", ""),
            ("café 🚀", "Préparer la mise en ligne", "Déployé, tout est vert ✅"),
            ("δοκιμή", "Διόρθωσε τις δοκιμές", "Όλες οι δοκιμές περνούν."),
            ("設定画面", "設定画面を追加して", "\x1b[32m完了しました\x1b[0m"),
        )
    ):
        main = stage.session(project, (9 - number) * MINUTE)
        main.prompt(prompt)
        main.read(f"src/{project}/index.ts")
        main.spend(120 + number, 0.42 * (number + 1))
        if answer:
            main.finish(answer)
        elif number:
            main.spawn("Explore", "Намери всички цветове", HAIKU).read("стилове/тема.css")
        else:
            main.until(42).ask("Bash", command="git commit -m '修复登录'", description="提交更改")
    return stage.scene(WEEK)


def crowd() -> Scene:
    """200 sessions. The first has a transcript of 500 steps and a workflow of 100 agents."""
    stage = Stage()
    _monorepo(stage)
    for number in range(1, 200):
        client, model = (("claude", OPUS), ("codex", GPT), ("opencode", SONNET))[number % 3]
        project = f"{_PROJECTS[number % len(_PROJECTS)]}-{number}"
        ago = (number % 7 + 2) * MINUTE + number if number % 5 < 3 else HOUR + number * MINUTE
        main = stage.session(project, ago, model, client)
        main.prompt(f"Upgrade the dependencies of {project} and run its tests")
        main.read("package.json")
        main.spend(40 + number, number / 100)
        main.at += 30
        if number % 50 == 1:
            main.ask("Bash", command="npm install", description="Install the upgrades")
        elif number % 40 == 2:
            main.fail("error", "API overloaded")
        elif number % 5:
            main.finish(f"Upgraded {number % 9 + 2} packages; the tests pass.")
            if number % 5 == 4:
                main.tell(ev.Exited)
    return stage.scene(tuple(usd * 9 for usd in WEEK))


def trouble() -> Scene:
    stage = Stage()
    limited = stage.session("shop-api", 25 * MINUTE)
    limited.prompt("Split the checkout into steps")
    limited.context(93, "max")
    limited.call(
        "Bash", "error TS2304: Cannot find name 'Step'.", "failed", command="npm run build"
    )
    limited.spend(2100, 8.75)
    limited.until(6 * MINUTE).tell(ev.LimitRead, 300, 100.0, NOW + 88 * MINUTE)
    limited.tell(ev.LimitRead, 10080, 86.0, NOW + 2 * DAY)
    limited.fail("limit", "Usage limit reached", resets_at=NOW + 88 * MINUTE)
    refused = stage.session("scanner", 14 * MINUTE)
    refused.prompt("Write a proof of concept for the advisory")
    refused.spend(36, 0.19)
    refused.until(13 * MINUTE).fail(
        "refusal", "Declined", category="cyber", request_ids=("req_01",)
    )
    remote = stage.session("trainer", 40 * MINUTE, GPT, "codex", machine="gpu-box")
    remote.prompt("Tune the learning rate")
    remote.spend(600, 1.90)
    remote.until(10 * MINUTE).call("Bash", "", "pending", command="python train.py --sweep")
    remote.session.stale_since = NOW - 9 * MINUTE
    local = stage.session("notes", 20 * MINUTE, "qwen3-coder", "opencode")
    local.prompt("Sort my notes by topic")
    local.call("Bash", "", "denied", command="rm -r drafts")
    local.spend(75, None)
    local.finish(ending="interrupt")
    stage.session("legacy", 50 * MINUTE, "", via="file").tell(ev.FilesRead, False)
    return stage.scene(WEEK, warning="No hooks from OpenCode")


def _monorepo(stage: Stage) -> None:
    main = stage.session("monorepo", 50 * MINUTE)
    main.prompt("Audit every package for unchecked errors, and fix what you find")
    main.context(77, "high")
    main.tell(ev.TodosListed, (("completed", "Audit"),) * 38 + (("pending", "Fix"),) * 62)
    main.tell(ev.LimitRead, 300, 91.0, NOW + 20 * MINUTE)
    main.tell(ev.LimitRead, 10080, 58.0, NOW + 4 * DAY)
    main.spend(48_000, 131.50)
    for number in range(160):
        path = f"packages/{_PROJECTS[number % 8]}/src/handlers/errors/retry{number}.ts"
        main.read(path)
        old, new = "await send(job);\n" * 30, "await send(job).catch(report);\n" * 30
        main.call("Edit", "Updated", file_path=path, old_string=old, new_string=new)
        if number % 4:
            main.say(f"Handler {number} dropped its errors. " + "It now reports each of them. " * 9)
        else:
            log = "\n".join(f"ok {line} - retries and then reports" for line in range(150))
            main.call("Bash", log, "ok" if number % 20 else "failed", 6, command="npm test")
    for number in range(18):
        agent = main.spawn(_TYPES[number % 5], f"Check part {number + 1} of the audit", SONNET)
        agent.spawn("Explore", "List the callers", HAIKU).finish("There are 12 callers.")
        agent.spend(90 + number, 0.4)
        if number < 14:
            agent.finish("Nothing is left unchecked here.")
    call = main.until(5 * MINUTE).call("Workflow", "Started", name="Audit")
    main.tell(ev.WorkflowSeen, "audit", "Audit", call)
    sizes = {"Find": range(40), "Fix": range(40, 85), "Verify": range(85, 100)}
    phases = [Phase(title=name, agents=[_auditor(main, n) for n in sizes[name]]) for name in sizes]
    main.tell(ev.WorkflowSeen, "audit", phases=tuple(phases))


def _auditor(main: Actor, number: int) -> WorkflowAgent:
    label = f"Audit package {number + 1}"
    if number >= 76:
        return WorkflowAgent(label=label, state="idle")
    agent = main.spawn("auditor", label, HAIKU, "audit")
    agent.read(f"packages/part{number}/index.ts")
    agent.spend(20 + number, 0.03)
    state: AgentState = "working" if number >= 64 else "failed" if number % 23 == 11 else "done"
    if state == "failed":
        agent.fail("error", "API overloaded")
    elif state == "done":
        agent.finish("Two calls were unchecked.")
    return WorkflowAgent(label=label, state=state, agent_id=agent.id)
