"""`sidelight feed`, spoken to as a desk would."""

import json
import os
import queue
import subprocess
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, timezone

import pytest

from sidelight.fleet.requests import fingerprint
from sidelight.remote import messages
from sidelight.remote.lines import LineReader, LineWriter
from sidelight.remote.messages import Beat, Ping, Receipt, Round, SessionNews, Verdict
from sidelight.settings.store import update_settings
from sidelight.setup.doctor import examine
from tests.remote.far import spend
from tests.support import answering
from tests.support.commands import posix_only, sidelight
from tests.support.relay import relay_process, until

needs_hooks = pytest.mark.needs(*answering.NEEDS)


class Desk:
    def __init__(self, process, **settings):
        self.process, self.pinging, self.week = process, True, None
        self._ping = Ping(
            0, **{"approvals": True, "wait_seconds": 600, "utc_offset": 0, **settings}
        )
        self._writer, self._heard, self._lock = LineWriter(), queue.Queue(), threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()
        threading.Thread(target=self._keep_pinging, daemon=True).start()

    def send(self, message):
        with self._lock:
            if not self.process.stdin.closed:
                self.process.stdin.write(self._writer.line(message))

    def leave(self):
        with self._lock:
            self.process.stdin.close()

    def next(self, kind, condition=lambda message: True):
        def look():
            while not self._heard.empty():
                if isinstance(message := self._heard.get(), kind) and condition(message):
                    return message
            assert self.process.poll() is None, self.process.stderr.read().decode()
            return None

        return until(look)

    def held_request(self):
        (asked,) = self.next(SessionNews, lambda news: news.session.requests).session.requests
        (hold,) = self.next(Round, lambda round: round.holds).holds
        return hold.session, asked

    def _read(self):
        reader = LineReader(messages.FromFeed)
        while chunk := self.process.stdout.read(65536):
            for message in reader.feed(chunk):
                self.week = getattr(message, "week", None) or self.week
                self._heard.put(message)

    def _keep_pinging(self):
        while self.pinging and self.process.poll() is None:
            self.send(self._ping)
            threading.Event().wait(0.2)


@contextmanager
def desk_of(far, **settings):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(far.command(), bufsize=0, **pipes) as process:
        desk = Desk(process, **settings)
        try:
            desk.next(Round)
            yield desk
        finally:
            desk.leave()
            process.wait(30)


@pytest.mark.slow
@needs_hooks
def test_an_answer_works_once_and_only_for_what_was_shown(far):
    with desk_of(far) as desk:
        until(far.takes_hooks)
        with far.asking("make") as hook:
            key, asked = desk.held_request()
            for subject, taken in (("other", False), *((fingerprint(asked), t) for t in (1, 0))):
                desk.send(Verdict(key, asked.id, "allow", subject=subject))
                assert desk.next(Receipt).taken == taken
            assert hook.verdict() == "allow"
    entries = (far.home / "sidelight/state/answers.jsonl").read_text().splitlines()
    assert [json.loads(entry)["taken"] for entry in entries] == [False, True]


@pytest.mark.slow
@needs_hooks
def test_answering_is_off_until_the_desk_has_it_on(far):
    with far.there():
        update_settings({("approvals",): True})
    with desk_of(far, approvals=False):
        until(far.takes_hooks)
        with far.asking("make") as hook:
            assert hook.verdict() is None


@pytest.mark.slow
@needs_hooks
def test_a_desk_that_leaves_decides_nothing_and_the_feed_tidies_up(far):
    with desk_of(far) as desk:
        until(far.takes_hooks)
        with far.asking("make") as hook:
            desk.held_request()
            desk.leave()
            assert hook.verdict() is None
    assert (desk.process.returncode, far.takes_hooks()) == (0, False)


@pytest.mark.slow
@needs_hooks
def test_a_silent_desk_frees_a_hidden_prompt_and_then_the_feed_leaves(far):
    with desk_of(far) as desk:
        until(far.takes_hooks)
        with far.asking("make") as hook:
            desk.held_request()
            desk.pinging = False
            assert (hook.verdict(), desk.process.poll()) == (None, None)
        assert desk.process.wait(60) == 1
        assert b"Heard nothing" in desk.process.stderr.read()
    assert not far.takes_hooks()


@pytest.mark.slow
def test_beside_a_relay_it_reads_the_files_and_takes_the_hooks_once_that_stops(far):
    with far.there(), relay_process() as relay, desk_of(far) as desk:
        spend(far.home, "far1", 25)
        desk.next(SessionNews, lambda news: news.session.spend)
        assert desk.next(Beat).hooks is None
        relay.process.terminate()
        desk.next(Beat, lambda beat: beat.hooks == 0)
        until(far.takes_hooks)
        far.hook("UserPromptSubmit", prompt="Go")
        desk.next(Beat, lambda beat: beat.hooks == 1)
        assert "working" in sidelight("status").output
        assert any("another machine's feed" in finding.summary for finding in examine()[0])


@pytest.mark.slow
def test_it_never_keeps_out_the_relay_of_a_machine_with_displays(far):
    with far.there():
        update_settings({("displays", "desk", "port"): "COM9"})
    with desk_of(far) as desk:
        assert [desk.next(Beat).hooks for _ in range(5)] == [None] * 5
        assert not far.takes_hooks()


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("hours", [-11.5, 13])
def test_today_is_the_desks_day(far, hours):
    zone = timezone(timedelta(hours=hours))
    midnight = datetime.now(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    spend(far.home, "late", 1, (midnight - timedelta(seconds=1)).astimezone(UTC))
    spend(far.home, "early", 20, midnight.astimezone(UTC))

    def is_split_at_midnight():
        day = desk.week and desk.week.days.get(midnight.date())
        return day and day.tokens.output == 20

    with desk_of(far, utc_offset=int(hours * 3600)) as desk:
        until(is_split_at_midnight)


@posix_only
def test_a_terminal_is_refused_with_advice(far):
    ours, theirs = os.openpty()
    result = subprocess.run(far.command(), stdin=theirs, stdout=theirs, stderr=subprocess.PIPE)
    os.close(ours)
    os.close(theirs)
    assert (result.returncode, b"leave -t out" in result.stderr) == (1, True)
