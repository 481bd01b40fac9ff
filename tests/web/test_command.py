"""`sidelight web` with no relay running."""

import subprocess
import sys

import pytest

from sidelight.api.client import find_relay
from sidelight.frontends.web.browsers import add_browser, load_browsers, new_browser
from sidelight.settings.store import load_settings, update_settings
from tests.support.histories import sidelight
from tests.support.relay import SIDELIGHT, until
from tests.support.web_client import Client


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it is ended by a signal")
@pytest.mark.parametrize("demo", [False, True])
def test_it_runs_a_relay_of_its_own_until_it_is_stopped(demo):
    update_settings({("web", "port"): 0})
    command = [*SIDELIGHT, "web", "--no-open", *["--demo"] * demo]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as it:
        try:
            origin, _, code = it.stdout.readline().strip().partition("/#signin=")
            assert "until Ctrl-C" in it.stderr.readline()
            browser = Client(origin)
            browser.token = browser.call("sign-in", {"code": code}).json["token"]
            with browser.tab({"screen": "deck"}) as tab:
                until(lambda: bool(tab.view["screen"]["rows"]) == demo)
        finally:
            it.terminate()
        assert (it.wait(60), it.stderr.read()) == (0, "")
    assert find_relay() is None
    assert load_settings().web.enabled == bool(load_browsers()) == (not demo)


@pytest.mark.parametrize(
    "arguments",
    [
        "pair --here --http",
        "pair --tailscale --host desk.test",
        "pair --name \x1b",
        "forget",
        "forget x --all",
        "--demo devices",
    ],
)
def test_options_that_do_not_fit_change_nothing(arguments):
    sidelight("web", *arguments.split(), code=2)
    assert not load_settings().web.enabled


def test_forgetting_takes_a_name_only_if_one_device_has_it():
    first, second = (new_browser("Firefox Linux", "http://127.0.0.1:7477")[0] for _ in range(2))
    add_browser(first)
    add_browser(second)
    assert "Give its id" in sidelight("web", "forget", "Firefox on Linux", code=1).stderr
    assert "No device" in sidelight("web", "forget", "Safari", code=1).stderr
    sidelight("web", "forget", first.id)
    assert load_browsers() == [second]
