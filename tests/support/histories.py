"""Small client histories made for a test, and the command's view of them."""

import json
import shutil
from pathlib import Path

from click.testing import CliRunner

from sidelight.cli import main

CAPTURES = Path(__file__).parents[1] / "captures"
OPUS = "claude-opus-5-6"


def reply(id, output, at="2026-12-20T12:00:00Z", model=OPUS, cwd="/home/sam/shop", **usage):
    message = {"model": model, "id": id, "usage": {"output_tokens": output, **usage}}
    record = {"cwd": cwd, "type": "assistant", "message": message, "timestamp": at}
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"


def append(home, name, *lines, account=".claude"):
    path = home / account / "projects" / "shop" / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(b"".join(lines))
    return path


def install_capture(home, client, name):
    """Copy a capture's files into the scratch home, and return what is expected of them."""
    capture = CAPTURES / client / name
    target = home / ".claude" if client == "claude-code" else home
    shutil.copytree(capture / "home", target, dirs_exist_ok=True, copy_function=shutil.copyfile)
    return json.loads((capture / "expected.json").read_text("utf-8"))


def write_settings(home, text):
    (home / "sidelight").mkdir(exist_ok=True)
    (home / "sidelight" / "settings.toml").write_text(text, "utf-8")


def sidelight(*arguments, code=0, color=False):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False, color=color)
    assert result.exit_code == code, result.output
    return result


def usage(*arguments):
    return json.loads(sidelight("usage", "--json", *arguments).stdout)


def outputs(group):
    return {key: entry["output"] for key, entry in group.items()}


def history(*arguments):
    return json.loads(sidelight("history", *arguments, "--json").stdout)


def tasks(*arguments):
    """Oldest first."""
    return history(*arguments)["tasks"][::-1]
