"""Letting browsers in, with the real commands."""

import json
import os
import socket
import ssl
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection

import pytest

from sidelight.api.client import find_relay
from sidelight.control.enrolment import devices_path, enrolled_devices
from sidelight.frontends.web import admission, certificates
from sidelight.frontends.web.browsers import browsers_path, load_browsers
from sidelight.settings.store import load_settings, update_settings
from tests.support import web
from tests.support.histories import sidelight
from tests.support.relay import SIDELIGHT, until
from tests.support.web_client import Client

pytestmark = pytest.mark.slow
at_a_terminal = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


def claim(client, code):
    reply = client.call("pair", {"code": code, "key": client.public_key})
    client.token = reply.json["token"] if reply.status == 200 else client.token
    return reply


def pairing_here():
    return closing(find_relay().stream("/v1/web/pairings", {"here": True}))


def is_closed(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_a_sign_in_link_works_once_on_this_computer_for_a_while(relay, open_to_phones, monkeypatch):
    def sign_in(link, origin=relay.origin):
        return Client(origin).call("sign-in", {"code": link.partition("=")[2]}).status

    link = web.sign_in_link()
    assert sign_in(link, open_to_phones("off")) == 403
    assert [sign_in(link), sign_in(link)] == [200, 403]
    monkeypatch.setattr(admission, "LINK_SECONDS", 0)
    assert sign_in(web.sign_in_link()) == 403


def test_a_code_cannot_be_guessed_by_trying(relay, open_to_phones, monkeypatch):
    def status(code, origin=relay.origin):
        return claim(Client(origin), code).status

    assert status("") == 403  # no pairing is under way
    with pairing_here() as progress:
        code = next(progress)["code"]
        assert [status(f"WRONG{n}") for n in range(5)] + [status(code)] == [403] * 6
        assert next(progress)["problem"] == "A wrong code was tried 5 times."
    with pairing_here() as first, pairing_here() as second:
        old, code = next(first)["code"], next(second)["code"]
        assert status(old) == status(code, open_to_phones("off")) == 403
        assert status(f" {code[:4]}-{code[4:]} ".lower().replace("0", "o")) == 200
        assert status(code) == 403
    with pairing_here() as progress:
        code = next(progress)["code"]
        monkeypatch.setattr(admission, "CODE_SECONDS", 0)
        assert next(progress)["problem"] == "The code has expired."
        assert status(code) == 403


def test_the_control_token_and_a_code_let_nobody_in(relay):
    browser = Client(relay.origin)
    with pairing_here() as progress:
        claim(browser, next(progress)["code"])
        find_relay().post("/v1/web/reload", {})
        assert (browser.call("me").status, browser.call("stream").status) == (202, 401)
    until(lambda: browser.call("me").status == 401)
    assert load_browsers() == enrolled_devices() == []


@at_a_terminal
def test_a_phone_is_paired_on_a_private_root_listed_and_forgotten(relay):
    update_settings({("approvals",): False})
    with web.pairing("--private-root", "--host", "127.0.0.1", "--name", "Pixel") as terminal:
        port = terminal.read(r"http://127.0.0.1:(\d+)/sidelight.crt")[1]
        with closing(HTTPConnection("127.0.0.1", port)) as http:
            http.request("GET", "/sidelight.crt")
            root = http.getresponse().read()
        assert root == certificates.root_path().read_bytes()
        assert b"PRIVATE" not in root
        terminal.reply("Press Enter", "")
        origin, code = terminal.invitation()
        phone = Client(origin)
        terminal.reply(f"Does it show {claim(phone, code).json['digits']}", "y")
        terminal.reply("This turns `approvals` on", "y")
        terminal.read("It can answer")
        assert terminal.process.wait(60) == 0
    with phone.tab() as tab:
        until(lambda: tab.status["can_answer"])
    (listed,) = json.loads(sidelight("web", "devices", "--json").stdout)["devices"]
    assert (listed["name"], listed["origin"], listed["enrolled"]) == ("Pixel", origin, True)
    assert phone.token not in browsers_path().read_text() + devices_path().read_text()
    assert "port for phones is closed" in sidelight("web", "forget", "pixel").stdout
    until(lambda: is_closed(load_settings().web.phone_port))
    assert load_browsers() == enrolled_devices() == []


@at_a_terminal
@pytest.mark.parametrize("ending", ["no", "the terminal closes"])
def test_a_pairing_that_is_not_confirmed_leaves_nothing_open(relay, ending):
    with web.pairing("--host", web.HOST) as terminal:
        origin, code = terminal.invitation()
        assert claim(Client(origin), code).status == 200
        terminal.read("Does it show")
        if ending == "no":
            terminal.reply("Does it show", "n")
        else:
            time.sleep(0.5)  # Python misses a signal that comes just before it begins to read
            terminal.process.terminate()
        terminal.read("port for phones is closed")
        assert terminal.process.wait(60) == 1
    until(lambda: is_closed(load_settings().web.phone_port))
    assert load_browsers() == []


def test_a_script_can_pair_a_browser_only_to_watch(relay):
    command = [*SIDELIGHT, "web", "pair", "--here", "--no-open"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        browser = Client(relay.origin)
        claim(browser, process.stdout.readline().strip().partition("=")[2])
        assert "must be confirmed at a terminal" in process.communicate("y\ny\n", 60)[0]
    assert browser.call("me").status == 200
    assert enrolled_devices() == []


@at_a_terminal
def test_tailscale_is_asked_to_forward_to_loopback(relay, home, monkeypatch):
    status = json.dumps({"BackendState": "Running", "Self": {"DNSName": "desk.tail.test."}})
    program = home / "tailscale"
    program.write_text(f"#!/bin/sh\necho \"$@\" >> ~/asked\n[ $1 = serve ] || echo '{status}'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}{os.pathsep}{os.environ['PATH']}")
    port = load_settings().web.phone_port
    with web.pairing("--tailscale") as terminal:
        origin, code = terminal.invitation()
        assert origin == f"https://desk.tail.test:{port}"
        phone = Client(origin)
        phone.connect = lambda: HTTPConnection("127.0.0.1", port)  # as Tailscale passes it on
        assert phone.call("me").status == 401
        terminal.reply(f"Does it show {claim(phone, code).json['digits']}", "y")
        terminal.reply("May it allow", "y")
        terminal.read("It can answer")
    assert f"serve --bg --https={port} http://127.0.0.1:{port}" in (home / "asked").read_text()


@at_a_terminal
def test_the_users_certificate_is_served_and_taken_up_again_when_renewed(relay):
    certificates.make_private_root("127.0.0.1")
    own = certificates.private_certificate_path()
    with web.pairing("--certificate", str(own)) as terminal:
        phone = Client(terminal.invitation()[0])
        assert phone.request("GET", "/").status == 200
        certificates.make_private_root("127.0.0.1")

        def is_renewed():
            try:
                return phone.request("GET", "/").status == 200
            except (ssl.SSLError, ConnectionError):
                return False

        until(is_renewed)


def test_a_listener_that_cannot_start_says_why_and_the_page_goes_on(relay, home):
    (home / "empty.pem").touch()
    values = {"phones": True, "host": web.HOST, "https": "certificate"}
    values["certificate"] = str(home / "empty.pem")
    update_settings({("web", name): value for name, value in values.items()})
    assert "must be PEM" in until(lambda: find_relay().get("/v1/health")["web"]["problem"])
    assert is_closed(load_settings().web.phone_port)
    with Client(relay.origin).paired().tab() as tab:
        assert "Phones cannot connect" in str(tab.watch({"screen": "deck"}))


@pytest.mark.parametrize("path", [browsers_path, devices_path])
def test_a_damaged_file_lets_nobody_answer_and_is_left_alone(relay, path):
    phone = Client(relay.origin).paired()
    sound = path().read_bytes()
    with phone.tab() as tab:
        until(lambda: tab.status["can_answer"])
        path().write_bytes(sound[:40])
        until(lambda: not (tab.status["can_answer"] and tab.reading.is_alive()))
    for damaged in (
        b"",
        b"\xff",
        b"[]",
        b"[" * 100_000,
        sound.replace(b'"version": 1', b'"version": 2'),
    ):
        path().write_bytes(damaged)
        for command in ["devices"], ["forget", "--all"], ["pair", "--host", web.HOST]:
            assert path().name in sidelight("web", *command, code=1).stderr
        assert path().read_bytes() == damaged
        assert not load_settings().web.phones
    path().write_bytes(b"\xef\xbb\xbf" + sound)  # as Notepad saves it
    until(lambda: phone.call("me").status == 200)
    with phone.tab() as tab:
        until(lambda: tab.status["can_answer"])


def test_an_edited_list_of_browsers_enrols_no_other_key_and_steers_no_terminal(relay):
    phone = Client(relay.origin).paired()
    other, stored = Client(relay.origin, phone.token), json.loads(browsers_path().read_text())
    with phone.tab() as tab:
        until(lambda: tab.status["can_answer"])
    for key in other.public_key, "not a key é":
        stored["browsers"][0] |= {"key": key, "name": "\x1b]0;mine\x07", "added_at": 1e300}
        browsers_path().write_text(json.dumps(stored))
        find_relay().post("/v1/web/reload", {})
        with other.tab() as tab:
            assert not tab.status["can_answer"]
    assert "\x1b" not in sidelight("web", "devices", color=True).stdout
    browsers_path().unlink()
    assert phone.id in sidelight("web", "forget", "--all").stdout
    assert enrolled_devices() == []
