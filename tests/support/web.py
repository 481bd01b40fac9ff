"""The page in Debian's Chromium, and the commands that let a browser in.

with relay_process() as relay, chromium() as browser:
    page = browser.new_page(**PHONE)
    page.goto(sign_in_link())  # it watches
    pair(page, "--here")  # now it answers
"""

import os
import re
import select
import shutil
import socket
import subprocess
from contextlib import contextmanager

from sidelight.api.client import find_relay
from sidelight.settings.store import load_settings, update_settings
from tests.support.relay import SIDELIGHT

NEEDS = ("chromium",)
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
HOST = "desk.test"  # Chromium is told that it is loopback, but does not trust it as it would that


def turn_on_page():
    """On free ports, and never beyond loopback."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    values = {"enabled": True, "port": 0, "phone_port": port, "listen": "127.0.0.1"}
    update_settings({("web", name): value for name, value in values.items()})


def sign_in_link():
    if not load_settings().web.enabled:
        turn_on_page()
    return find_relay().post("/v1/web/links", {})["link"]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    rules = f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[rules])
        try:
            yield browser
        finally:
            browser.close()


class Terminal:
    """A command, and someone at its terminal."""

    def __init__(self, process, terminal):
        self.process = process
        self.printed = ""
        self._terminal = terminal

    def read(self, pattern):
        while not (found := re.search(pattern, self.printed)):
            assert select.select([self._terminal], [], [], 90)[0], self.printed
            try:
                self.printed += os.read(self._terminal, 65536).decode(errors="replace")
            except OSError:
                raise AssertionError(f"It ended without {pattern!r}:\n{self.printed}") from None
        return found

    def reply(self, pattern, text):
        found = self.read(pattern)
        os.write(self._terminal, f"{text}\n".encode())
        return found

    def invitation(self):
        """The origin and the code."""
        code = self.read(r"The code is (\w{4}-\w{4})")[1]
        return self.read(r"[Oo]pen (https?://[^/\s]+)")[1], code


@contextmanager
def pairing(*arguments):
    ours, theirs = os.openpty()
    command = [*SIDELIGHT, "web", "pair", "--no-open", *arguments]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        try:
            yield Terminal(process, ours)
        finally:
            process.terminate()
            os.close(ours)


def pair(page, *arguments, answers=True):
    """Follow the link of `sidelight web pair`, and confirm. `answers` is None on plain http."""
    with pairing(*arguments) as terminal:
        origin, code = terminal.invitation()
        page.goto(f"{origin}/#pair={code}")
        confirm(page, terminal, answers)


def confirm(page, terminal, answers=True):
    page.get_by_text(terminal.read(r"show (\d{3} \d{3})")[1]).wait_for()
    terminal.reply("Does it show", "y")
    if answers is not None:
        terminal.reply("May it allow", "y" if answers else "n")
    terminal.read("Paired ")
    assert terminal.process.wait(60) == 0
