"""The real Claude Code client, headless, against a mock model in a loopback-only namespace.

Run as a script, this is the inside of that namespace. Hooks get out by the relay's Unix socket.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

NEEDS = ("claude", "curl", "ip", "unshare")
USAGE = {"input_tokens": 11, "cache_read_input_tokens": 700, "cache_creation_input_tokens": 90}
OUTPUT_TOKENS = 25


@contextmanager
def running_claude(home, command, allowed, gate=None):
    """Asks to run `command`, then says "All done." once the file `gate`, if any, exists.

    The client stays, as one in a terminal would, until its standard input is closed.
    """
    project = home / "shop-api"
    project.mkdir(exist_ok=True)
    client = [shutil.which("claude"), "-p", "--permission-mode", "default", "--verbose"]
    client += ["--input-format", "stream-json", "--output-format", "stream-json"]
    client += ["--allowedTools", "Bash"] if allowed else []
    plan = json.dumps({"command": command, "gate": gate and str(gate), "client": client})
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": os.environ["CLAUDE_CONFIG_DIR"],
    }
    isolated = ["unshare", "--map-root-user", "--net", sys.executable, __file__, plan]
    with subprocess.Popen(
        isolated,
        cwd=project,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            prompt = {"type": "user", "message": {"role": "user", "content": "Build it"}}
            print(json.dumps(prompt), file=process.stdin, flush=True)
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, 9)


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        plan = self.server.plan
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = json.loads(body)
        if request.get("tools") and b'"tool_result"' not in body:
            block = {
                "type": "tool_use",
                "id": f"toolu_{time.time_ns()}",
                "name": "Bash",
                "input": {},
            }
            given = json.dumps({"command": plan["command"], "description": "Build"})
            delta, stop = {"type": "input_json_delta", "partial_json": given}, "tool_use"
        else:
            while plan["gate"] and not Path(plan["gate"]).exists():
                time.sleep(0.05)
            block = {"type": "text", "text": ""}
            delta, stop = {"type": "text_delta", "text": "All done."}, "end_turn"
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        message = {"id": f"msg_{time.time_ns()}", "type": "message", "role": "assistant"}
        message |= {
            "model": request["model"],
            "content": [],
            "usage": {**USAGE, "output_tokens": 1},
        }
        self.event("message_start", message=message)
        self.event("content_block_start", index=0, content_block=block)
        self.event("content_block_delta", index=0, delta=delta)
        self.event("content_block_stop", index=0)
        usage = {"output_tokens": OUTPUT_TOKENS}
        self.event("message_delta", delta={"stop_reason": stop}, usage=usage)
        self.event("message_stop")

    def event(self, type, **data):
        self.wfile.write(f"event: {type}\ndata: {json.dumps({'type': type, **data})}\n\n".encode())

    def log_message(self, *_):
        pass


def serve_and_run(plan):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    server.plan = plan
    threading.Thread(target=server.serve_forever, daemon=True).start()
    environment = {
        **os.environ,
        "ANTHROPIC_API_KEY": "made-up-for-the-mock",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return subprocess.run(plan["client"], env=environment).returncode


if __name__ == "__main__":
    sys.exit(serve_and_run(json.loads(sys.argv[1])))
