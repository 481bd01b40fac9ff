"""A session for a process, and a stand-in for a client's input box."""

import shlex
import sys

from sidelight.fleet.model import Session

# A client's input box. It shows what is pasted, or else `after`, and notes every byte.
BOX = r"""
import os, sys, tty
log, shown, after = sys.argv[1:]
tty.setraw(0)
keys = b""
while True:
    rule = "─" * 30
    os.write(1, f"\x1b[?2004h\x1b[2J\x1b[H{rule}\n{shown}\n{rule}".replace("\n", "\r\n").encode())
    open(log, "wb").write(keys)
    keys += os.read(0, 4096)
    shown = after or "❯ " + keys.decode().replace("\x1b[200~", "").replace("\x1b[201~", "")
    shown = shown.replace("\r", "\n  ")
"""


def box_command(folder, shown="❯ ", after=""):
    (folder / "box.py").write_text(BOX)
    return shlex.join([sys.executable, "-I", f"{folder}/box.py", f"{folder}/keys", shown, after])


def typed(folder):
    return (folder / "keys").read_bytes().decode()


def session_of(pid, cwd="/home/dev/shop", client="claude", id="s1"):
    names = {"key": f"{client}:{id}", "id": id, "client": client, "client_name": client.title()}
    return Session(
        **names, number=1, started=0, last_active=0, since=0, agents={}, pid=pid, cwd=cwd
    )
