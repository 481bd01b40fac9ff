"""A real relay that follows a real feed."""

import asyncio
import json
import signal
import subprocess
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from sidelight.acts import Answer, SessionAction, Stop
from sidelight.control.audit import audit_path
from sidelight.control.steering import Sender
from sidelight.settings.store import update_settings
from sidelight.setup.doctor import examine
from tests.control.test_clients import ADD_RULE, run_hook
from tests.remote.far import spend
from tests.support import answering, real_claude
from tests.support.commands import posix_only, sidelight
from tests.support.in_process import relay_here, soon
from tests.support.relay import relay_process, until

pytestmark = pytest.mark.slow

needs_hooks = pytest.mark.needs(*answering.NEEDS)


def session(relay, condition=lambda session: True):
    def look():
        sessions = relay.client.get("/v1/state")["sessions"]
        return next((each for each in sessions if each["machine"] and condition(each)), None)

    return until(look)


def machine(relay, state):
    def look():
        machines = relay.client.get("/v1/state")["machines"]
        return next((each for each in machines if each["state"] == state), None)

    return until(look)


def findings():
    return {each.summary: each for each in examine()[0] if each.check.startswith("remote")}


def test_sessions_carry_their_machine_and_our_time_until_it_is_removed(far):
    far.set_clock(-7200)
    with relay_process() as relay:
        assert "It answers" in sidelight("remote", "add", "far", "--", *far.command()).output
        until(far.takes_hooks)
        before = time.time()
        far.hook("UserPromptSubmit", prompt="Build it")
        seen = session(relay, lambda each: each["state"] == "working")
        assert (seen["machine"], seen["project"]) == ("far", "shop-api")
        assert before - 10 < seen["since"] < time.time() + 10
        assert "shop-api@far" in sidelight("status").output
        assert "Build it" in sidelight("status", "shop-api@far").output
        assert "connected  1 session" in sidelight("remote", "list").output
        until(lambda: "1 seen" in findings())
        assert any("120 min off" in summary for summary in findings())

        far.set_clock(0)  # as when a virtual machine wakes
        until(lambda: abs(relay.client.get("/v1/health")["remotes"][0]["clock_ahead"]) < 10)
        far.hook("Stop")
        assert abs(session(relay, lambda each: each["state"] == "done")["since"] - time.time()) < 60

        sidelight("remote", "remove", "far")
        until(lambda: not relay.states() and not far.takes_hooks())


def test_cost_joins_the_totals_and_a_missing_machine_is_named(far, home):
    spend(home, "near1", 100)
    spend(far.home, "far1", 25)
    far.add()

    def usage(*options):
        return json.loads(sidelight("usage", "--json", *options).stdout)

    assert (usage()["totals"]["output"], usage()["missing_machines"]) == (100, ["far"])
    with relay_process() as relay:
        machine(relay, "connected")
        joined = usage("--since", "2020-01-01")
        assert (joined["totals"]["output"], joined["missing_machines"]) == (125, [])
        assert joined["projects"]["shop-api@far"]["output"] == 25
        assert usage("--local")["totals"]["output"] == 100


def test_a_shared_folder_shows_once_and_doctor_says_how_to_count_it_once(far, home):
    spend(home, "both", 25)
    far.environment["CLAUDE_CONFIG_DIR"] = str(home / ".claude")
    far.add()
    with relay_process() as relay:
        until(lambda: any("counts twice" in summary for summary in findings()))
        assert len(relay.client.get("/v1/state")["sessions"]) == 1
        sidelight("config", "set", "remotes.far.count_usage", "false")
        assert json.loads(sidelight("usage", "--json").stdout)["totals"]["output"] == 25


@posix_only
def test_a_feed_that_hangs_or_dies_goes_stale_and_comes_back(far):
    spend(far.home, "far1", 25)
    far.add()
    with relay_process() as relay:
        session(relay)
        far.signal(signal.SIGSTOP)
        try:
            session(relay, lambda each: each["stale_since"])
            status = sidelight("status").output
        finally:
            far.signal(signal.SIGCONT)
        assert "stale, last heard" in status and "fallen silent" in status
        session(relay, lambda each: not each["stale_since"])

        far.signal(signal.SIGKILL)
        session(relay, lambda each: each["stale_since"])
        spend(far.home, "far2", 5)
        session(relay, lambda each: each["id"] == "far2")
        session(relay, lambda each: each["id"] == "far1" and not each["stale_since"])


@pytest.fixture
async def relay(far):
    """In this process, so that a test can stand where a display does."""
    answering.turn_on_approvals()
    spend(far.home, "far0", 25)
    far.add()
    async with relay_here() as relay:
        await soon(lambda: far.takes_hooks() and relay.store.fleet.sessions and relay.store.week)
        yield relay


async def offered(relay, verdict):
    ((session, id, offer),) = await soon(relay.held_requests.offers)
    return Answer(session.key, id, verdict, subject=offer.subject)


@pytest.fixture
def attended(relay):
    user = SimpleNamespace(attends=lambda session: True, has_in_front=lambda subject: True)
    with relay.held_requests.viewed_by(user):
        yield


@needs_hooks
async def test_a_hidden_prompt_does_not_wait_for_a_desk_with_no_display(far, relay):
    with far.asking("make") as hook:
        assert await asyncio.to_thread(hook.verdict) is None
    assert relay.store.fleet.sessions["far/claude:far1"].state == "needs_you"


@needs_hooks
async def test_an_offer_outlasts_other_news_and_its_answer_is_logged_once(far, relay, attended):
    with far.asking("make") as hook:
        answer = await offered(relay, "allow")
        far.hook("SubagentStart", agent_id="a1", agent_type="Explore")
        await soon(lambda: "a1" in relay.store.fleet.sessions[answer.session].agents)
        relay.held_requests.answer("desk", answer)
        assert await asyncio.to_thread(hook.verdict) == "allow"
    await soon(lambda: not relay.store.fleet.sessions[answer.session].requests)
    (entry,) = map(json.loads, audit_path().read_text().splitlines())
    assert (entry["machine"], entry["content"], entry["taken"]) == ("far", "make", True)


@posix_only
@needs_hooks
async def test_an_answer_into_a_dead_line_is_reported_and_decides_nothing(far, relay, attended):
    with far.asking("make") as hook:
        answer = await offered(relay, "allow")
        far.signal(signal.SIGKILL)
        relay.held_requests.answer("desk", answer)
        assert await asyncio.to_thread(hook.verdict) is None
    await soon(lambda: "Not confirmed by far" in audit_path().read_text())
    assert not relay.held_requests.offers()


@pytest.mark.needs(*real_claude.NEEDS)
async def test_the_real_client_runs_a_command_that_the_desk_allows(far, relay, attended):
    install = far.command("hooks", "install", "--client", "claude", "--yes")
    await asyncio.to_thread(subprocess.run, install, check=True, capture_output=True)
    with ExitStack() as stack:
        with far.there():
            stack.enter_context(real_claude.running_claude(far.home, "touch built", allowed=False))
        answer = await offered(relay, "allow")
        assert not (far.home / "shop-api" / "built").exists()
        relay.held_requests.answer("desk", answer)
        await soon((far.home / "shop-api" / "built").exists)
        await soon(lambda: relay.store.fleet.sessions[answer.session].state == "done")


async def test_the_deck_names_a_machine_that_was_never_reached(relay):
    update_settings({("remotes", "gone", "command"): ["no-such-program"]})
    await soon(lambda: relay.store.snapshot().warning == "Cannot reach gone")
    assert relay.store.fleet.machines["far"].state == "connected"


async def test_the_displays_totals_count_a_machine_only_while_count_usage_is_on(relay):
    await soon(lambda: relay.store.snapshot().week.today.tokens.output == 25)
    update_settings({("remotes", "far", "count_usage"): False})
    await soon(lambda: not relay.store.settings.remotes["far"].count_usage)
    await soon(lambda: (far := relay.remotes.by_name["far"]).week and not far.settings.count_usage)
    assert relay.store.snapshot().week.today.tokens.output == 0
    assert list(relay.store.fleet.sessions) == ["far/claude:far0"]


@needs_hooks
async def test_a_rule_is_granted_on_the_other_machine(far, relay, attended):
    with far.asking("make", permission_suggestions=[ADD_RULE]) as hook:
        answer = await offered(relay, "allow")
        grant = relay.held_requests.offers()[0][2].extras.grants[0]
        relay.held_requests.answer("desk", replace(answer, grant=grant))
        decision = await asyncio.to_thread(hook.output)
    assert decision["updatedPermissions"] == [ADD_RULE | {"destination": "session"}]


@needs_hooks
async def test_a_session_there_is_stopped_and_its_terminal_is_sought_there(far, relay):
    async def tool_hook():
        with far.there():
            return (await run_hook("check", "PreToolUse", session_id="far1")).stdout

    far.hook("UserPromptSubmit", prompt="Go")
    await tool_hook()
    session = await soon(lambda: relay.store.fleet.sessions.get("far/claude:far1"))
    controls = await soon(lambda: relay.steering.controls(session))
    relay.steering.take(Sender("desk", lambda: True), Stop(session.key, controls.subject))
    await soon(lambda: relay.steering.controls(session).stopping)
    assert json.loads(await tool_hook())["continue"] is False
    await soon(lambda: session.state == "idle")
    receipt = await relay.actions.perform(SessionAction("go", session.key))
    assert (receipt.taken, receipt.text) == (False, "Its process is not known.")
