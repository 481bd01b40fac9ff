"""Answering on a simulated display, by touch or by buttons.

    turn_on_approvals()
    with running_relay(simulators_may_answer=True) as relay, simulated(relay=relay) as board:
        enrol(board)
        with asking("rm -r build") as hook:
            allow(board)
            assert hook.verdict() == "allow"

These read the view from `board.wait_for_view`, so they work on any link that feeds that.
"""

import json
import subprocess
from contextlib import contextmanager, suppress

import psutil

from sidelight.api import published
from sidelight.frontends.board.screens.relay_pages import ENROL
from sidelight.frontends.board.screens.request import ALLOW, DENY
from sidelight.settings.store import update_settings
from sidelight.sources.hook_commands import Wiring, for_sh

NEEDS = ("curl", "sh")  # for `asking`
GUARD_SECONDS = 0.8  # a new card ignores answers for a little less
HOLD_SECONDS = 1.3


def turn_on_approvals(wait_seconds=600):
    update_settings({("approvals",): True, ("approval_wait_seconds",): wait_seconds})


def enrol(board):
    board.wait_for_view(lambda view: ENROL in view.get("button", ()))
    take(board, ENROL)
    board.wait_for_view(lambda view: ENROL not in view.get("button", ()))


def offered(board, text=""):
    """The view, once a request that holds `text` is on the glass with its buttons."""
    return board.wait_for_view(
        lambda view: DENY in view.get("deny", ()) and text in str(view["text"])
    )


def allow(board, text=""):
    """Page to the end, and hold."""
    view = offered(board, text)
    while view["main"][1] == "next":
        view = turn(board, "next")
    take(board, ALLOW)


def deny(board, text=""):
    offered(board, text)
    take(board, DENY)


def turn(board, action):
    """Take an action that leads to another card, and return that."""
    before = board.wait_for_view()["at"]
    take(board, action)
    return board.wait_for_view(lambda view: view["at"] != before)


def take(board, action):
    """As a person would: after a look at the card, and with a hold where it takes one."""
    seconds = HOLD_SECONDS if action[0] == "!" else 0.1
    if not board.board.touch:
        _focus_on(board, action)
    if action[0] in "!?":
        _rest(board)
    if board.board.touch:
        board.tap(action, seconds)
    else:
        board.press("select", seconds)


def _focus_on(board, action):
    """Paging is the only thing here that leaves the focus where it was."""
    order = sorted(board.targets, key=lambda each: each == "back")
    focus = getattr(board, "focus", None)
    place = order.index(focus) if focus in order else -1
    steps = order.index(action) - place
    for _ in range(steps % len(order) if place >= 0 else steps):
        board.press("next")
    board.focus = None if action[0] in "!?" else action


def _rest(board):
    """Until e-paper has done refreshing, as it must again when a toast goes, and a little more."""
    if board.board.kind == "epaper":
        board.wait_for_view(lambda view: "toast" not in view)
        for _ in range(2):  # one refresh may have another waiting behind it
            board.pass_time(0.4)
            board.wait_until(lambda: not board.busy, "the refresh")
    board.pass_time(GUARD_SECONDS)


class Hook:
    def __init__(self, process):
        self.process = process

    def output(self):
        """Wait for the hook to end, and return what it printed."""
        assert self.process.wait(60) == 0
        printed = self.process.stdout.read()
        return json.loads(printed)["hookSpecificOutput"]["decision"] if printed else None

    def verdict(self):
        """ "allow", "deny", or None if it left the request to the terminal."""
        decision = self.output()
        return decision and decision["behavior"]


@contextmanager
def asking(command=None, client="claude", **fields):
    """The installed PermissionRequest command, run as a client would. `fields` join its body."""
    body = {"hook_event_name": "PermissionRequest", "session_id": "s1", "cwd": "/home/dev/shop-api"}
    body |= {"tool_name": "Bash", "tool_input": {"command": command}, **fields}
    files = published.hook_file(client), published.hook_json(client), published.answers_dir()
    shell = ["sh", "-c", for_sh("ask", Wiring(*files, windows=False))]
    process = subprocess.Popen(shell, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    try:
        process.stdin.write(json.dumps(body).encode())
        process.stdin.close()
        yield Hook(process)
    finally:
        if process.poll() is None:
            for part in [process, *psutil.Process(process.pid).children(recursive=True)]:
                with suppress(psutil.Error):
                    part.kill()
        process.wait()
        process.stdout.close()
