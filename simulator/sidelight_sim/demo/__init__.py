"""A scripted fleet, fed as hooks and transcripts to a real relay in a scratch home."""

import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from unittest.mock import patch

from sidelight.api.client import RelayClient, find_relay, post_hook
from sidelight.errors import UserError
from sidelight.relay.app import Options, run_relay
from sidelight.relay.background import in_background
from sidelight.sources.clients import CLIENTS
from sidelight_sim.demo.actors import Cue
from sidelight_sim.demo.script import script


@contextmanager
def demo_relay() -> Iterator[RelayClient]:
    with tempfile.TemporaryDirectory(prefix="sidelight-", ignore_cleanup_errors=True) as scratch:
        homes = {client.variable: str(Path(scratch, name)) for name, client in CLIENTS.items()}
        with patch.dict(os.environ, homes, SIDELIGHT_HOME=scratch):
            cues = write_the_past(script(time.time()))
            with in_background(partial(run_relay, Options(use_own_displays=False))):
                stop = threading.Event()
                feeder = threading.Thread(target=_feed, args=(cues, stop), name="demo")
                feeder.start()
                try:
                    relay = find_relay()
                    assert relay
                    yield relay
                finally:
                    stop.set()
                    feeder.join()


def write_the_past(cues: Iterator[Cue]) -> Iterator[Cue]:
    """Returns what is still to come. Past hooks are lost, as they are to any late relay."""
    begun = time.time() - 1
    while (cue := next(cues)).at < begun:
        if cue.file:
            os.utime(append(cue, cue.file), (cue.at, cue.at))
    return chain([cue], cues)


def _feed(cues: Iterator[Cue], stop: threading.Event) -> None:
    for cue in cues:
        if stop.wait(cue.at - time.time()):
            return
        if cue.file:
            append(cue, cue.file)
        else:
            with suppress(UserError):  # as for a real hook, a busy relay is no reason to stop
                post_hook(cue.client, cue.data)


def append(cue: Cue, file: str) -> Path:
    path = CLIENTS[cue.client].default_dir() / file
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as opened:
        opened.write(cue.data)
    return path
