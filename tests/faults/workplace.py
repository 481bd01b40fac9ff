"""Agents at work, a relay and a display, with a handle on everything that can go wrong."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from sidelight.api.client import find_relay
from sidelight.settings.store import settings_path, update_settings
from tests.faults import troubled_computer
from tests.faults.noisy_line import NoisyLine
from tests.support.relay import RelayProcess
from tests.support.simulated import simulated

_AGE_SECONDS = 600  # old enough for ages to change only once a minute
_SESSIONS = 4


class Workplace:
    def __init__(self, stack, board, link, random, log):
        self._log = log
        self.board, self.link, self.random = board, link, random
        self.line = board.air
        if link == "usb":
            self.line = NoisyLine(lambda: int(board.port.rpartition(":")[2]))
            stack.callback(self.line.close)
        self.clock_error = 0.0
        self.age = _AGE_SECONDS  # of each line as it is written
        self.relay = None
        self._changes = 0
        self._troubles = Path(os.environ["HOME"], "troubles")
        self._troubles.write_bytes(bytes(troubled_computer.LAYOUT.size))
        stack.callback(self.kill_relay)
        update_settings({("notices", "mode"): "off", ("approval_wait_seconds",): 33})
        self.settings = settings_path().read_bytes()

    @property
    def claude_dir(self):
        return Path(os.environ["CLAUDE_CONFIG_DIR"])

    def trouble(self, disk=0, unwatchable=False):
        with self._troubles.open("r+b") as file:
            file.write(troubled_computer.LAYOUT.pack(self.clock_error, disk, unwatchable))

    def start_relay(self):
        command = [sys.executable, troubled_computer.__file__, self._troubles, "run"]
        if self.link == "usb":
            command += ["--port", f"socket://127.0.0.1:{self.line.port}"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self._log, text=True)
        self.relay = RelayProcess(process)

    def kill_relay(self):
        if self.relay:
            with self.relay.process as process:
                process.kill()

    def work(self):
        """A session moves on to a command that none has run before, which is returned."""
        self._changes += 1
        id, command = f"s{self._changes % _SESSIONS}", f"job{self._changes}x"
        # By the computer's clock, as a client would.
        now = time.time() + self.clock_error
        common = {"sessionId": id, "cwd": f"/home/dev/{id}"}
        common["timestamp"] = datetime.fromtimestamp(now - self.age, UTC).isoformat()
        call = {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}
        reply = {"id": command, "model": "claude-opus-5", "content": [call]}
        reply |= {"stop_reason": "tool_use", "usage": {"input_tokens": 5, "output_tokens": 9}}
        records = [
            {"type": "user", "uuid": "u" + command, "message": {"content": "Go on"}},
            {"type": "assistant", "uuid": "a" + command, "message": reply},
        ]
        path = self.claude_dir / "projects" / f"-home-dev-{id}" / f"{id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.writelines(json.dumps(record | common) + "\n" for record in records)
        os.utime(path, (now, now))
        return command

    def work_for(self, seconds):
        for _ in range(int(seconds * 10)):
            self.work()
            time.sleep(0.1)

    def shows(self, words):
        return self.board.wait_for_view(lambda view: words in json.dumps(view))

    def seconds_to_heal(self):
        """Until the glass has the latest work on it and equals that of a display started now."""
        started = time.monotonic()
        latest = self.work()
        link = self.link  # the glass names it
        with simulated(self.board.board, relay=find_relay(), link=link) as fresh:

            def healed():
                if not fresh.host.is_settled() or latest not in json.dumps(fresh.view):
                    return False
                return self.board.still_picture() == fresh.still_picture()

            self.board.wait_until(healed, "the picture of a fresh display")
            return time.monotonic() - started


@contextmanager
def workplace(random, link="usb", micropython=None, log=None):
    options = {"over_socket": True} if link == "usb" else {"link": link, "remembered": "desk"}
    with ExitStack() as stack:
        board = stack.enter_context(simulated("cyd", micropython, **options))
        place = Workplace(stack, board, link, random, log)
        for _ in range(_SESSIONS):
            latest = place.work()
        place.start_relay()
        place.shows(latest)
        yield place
