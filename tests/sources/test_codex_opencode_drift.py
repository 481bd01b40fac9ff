"""Clients change their formats weekly. A field of a new shape may cost its record, and no more."""

import json
import random
from contextlib import closing, suppress

import pytest

from sidelight.api.state import state_json
from sidelight.sources.base import BadHook
from tests.sources import test_codex_captures as codex
from tests.sources import test_opencode_captures as opencode
from tests.support.opencode_database import Database, player
from tests.support.replay import in_order

ODD = [None, True, -1, 0, 1e308, 10**30, "", "\ud83d", "\0", [], [None], {}, {"type": {}}]


def drifted(value, chance):
    """The same, with one value somewhere inside it replaced."""
    if not isinstance(value, dict | list) or not value or chance.random() < 0.1:
        return chance.choice(ODD)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    changed = value.copy()
    changed[key] = drifted(value[key], chance)
    return changed


def can_be_reported(play):
    return json.dumps(
        state_json(play.fleet, play.now), allow_nan=False, ensure_ascii=False
    ).encode()


@pytest.mark.parametrize("name", codex.NAMES)
def test_codex_records_that_drift_leave_the_sound_ones_counted(name, tmp_path):
    play, chance = codex.player(tmp_path), random.Random(name)
    for step in in_order(codex.files(name), codex.hooks(name)):
        record = json.loads(step.data)
        play.play([step])
        for _ in range(0 if "token_usage_record" in record.values() else 8):
            odd = json.dumps(drifted(record, chance)).encode() + b"\n"
            with suppress(BadHook):
                play.play([step._replace(data=odd)])
    assert can_be_reported(play)
    counted = sum(a.spend.tokens.total for s in play.sessions.values() for a in s.agents.values())
    assert (
        counted >= codex.truth.tokens(codex.truth.expected("codex", name)["tokens_by_model"]).total
    )


@pytest.mark.parametrize("name", opencode.NAMES)
def test_opencode_events_that_drift_are_refused_or_harmless(name, tmp_path):
    play, chance = player(tmp_path), random.Random(name)
    database = Database(play)
    with closing(database.connection):
        for play.now, event in opencode.events(name):
            database.store(event)
            for _ in range(8):
                with suppress(BadHook):
                    play.hook(drifted(event, chance))
        database.announce()
    assert can_be_reported(play)
    assert play.source.diagnostics.refused_hooks > 0
    for thread in opencode.truth.expected("opencode", name)["sessions"]:
        assert thread["subagent_of"] or play.sessions[thread["id"]].spend.tokens.total > 0
