"""The real relay, as the process that `sidelight run` starts."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

from sidelight.api.client import find_relay, post_hook

SIDELIGHT = [sys.executable, "-m", "sidelight"]


def sidelight(*arguments, **options):
    command = [*SIDELIGHT, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.03)
    return found


class RelayProcess:
    def __init__(self, process):
        self.process = process
        self.port = int(process.stdout.readline().rpartition(":")[2])
        self.client = find_relay()

    def hook(self, event, session="s1", cwd="/home/dev/shop-api", client="claude", **fields):
        body = {"hook_event_name": event, "session_id": session, "cwd": cwd, **fields}
        post_hook(client, json.dumps(body).encode())

    def states(self):
        return {each["id"]: each["state"] for each in self.client.get("/v1/state")["sessions"]}


@contextmanager
def relay_process(*arguments):
    command = [*SIDELIGHT, "run", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield RelayProcess(process)
        finally:
            process.terminate()
