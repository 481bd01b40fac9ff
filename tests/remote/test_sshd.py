"""A hook on the far side of a real sshd, and a finger on the simulated glass."""

import getpass
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from sidelight.frontends.board.screens.request import ALLOW
from tests.remote.far import spend
from tests.support import answering
from tests.support.answering import allow, deny, enrol, offered, turn, turn_on_approvals
from tests.support.commands import sidelight
from tests.support.relay import relay_process, until
from tests.support.simulated import simulated

pytestmark = [
    pytest.mark.needs("ssh", "ssh-keygen", "sshd", "unshare", *answering.NEEDS),
    pytest.mark.skipif(sys.platform != "linux", reason="starts a private sshd"),
]


@pytest.fixture
def ssh(far, home):
    """The command that logs in. Both ends read only the keys and settings made here."""
    for key in ("host", "user"):
        keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / key]
        subprocess.run(keygen, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (home / "known").write_text(f"[127.0.0.1]:{port} {(home / 'host.pub').read_text()}")
    (home / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {home}/host\nAuthorizedKeysFile {home}/user.pub\n"
        f"PidFile none\nStrictModes no\nUsePAM no\nUseDNS no\nPasswordAuthentication no\n"
        f"PermitUserRC no\nSetEnv HOME={far.home}\n"
    )
    (home / "ssh_config").write_text(
        f"HostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}\nIdentityFile {home}/user\n"
        f"IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {home}/known\n"
        f"GlobalKnownHostsFile none\n"
    )
    server = [shutil.which("sshd"), "-D", "-E", str(home / "log"), "-f", str(home / "sshd_config")]
    if os.geteuid() == 0:  # only then does it insist on /run/sshd
        private_run = 'mount -t tmpfs tmpfs /run && mkdir /run/sshd && exec "$@"'
        server = ["unshare", "--mount", "sh", "-c", private_run, "sh", *server]
    with subprocess.Popen(server) as process:
        try:
            until(lambda: (home / "log").exists() and "listening" in (home / "log").read_text())
            yield ["ssh", "-F", str(home / "ssh_config"), "devbox"]
        finally:
            process.terminate()


@pytest.mark.slow
def test_a_remote_session_is_shown_opened_answered_and_goes_stale(far, ssh, micropython):
    turn_on_approvals()
    ahead = timedelta(hours=3)
    far.set_clock(ahead.total_seconds())
    login = f"printf 'Welcome to devbox'; test -e ~/off || exec {shlex.join(far.command())}"
    assert "It answers" in sidelight("remote", "add", "devbox", "--", *ssh, login).output
    with (
        relay_process("--simulator-answers") as relay,
        simulated("cyd", micropython, relay=relay.client) as board,
    ):

        def shows(*texts):
            return board.wait_for_view(lambda view: all(text in str(view) for text in texts))

        enrol(board)
        until(far.takes_hooks)
        far.hook("UserPromptSubmit", prompt="Build it")
        read = {"tool_name": "Read", "tool_input": {"file_path": "/srv/shop-api/cart.py"}}
        far.hook("PreToolUse", tool_use_id="t1", **read)
        (row,) = shows("shop-api@", "cart.py")["rows"]
        assert turn(board, row)["shape"] == "flow"
        shows("devbox", "cart.py")
        turn(board, "back")

        with far.asking("make deploy") as hook:
            assert "devbox" in str(offered(board, "make deploy"))
            allow(board, "make deploy")
            assert hook.verdict() == "allow"
        with far.asking("rm -r /srv") as hook:
            deny(board, "rm -r")
            assert hook.verdict() == "deny"

        with far.asking("reboot") as hook:
            offered(board, "reboot")
            (far.home / "off").touch()
            far.signal(signal.SIGHUP)
            assert hook.verdict() is None
        assert ALLOW not in str(shows("No news").get("main"))
        turn(board, "back")
        shows("devbox is offline")

        spend(far.home, "far2", 25, datetime.now(UTC) + ahead)
        (far.home / "off").unlink()
        board.wait_for_view(lambda view: view.get("rows") and "offline" not in str(view))
