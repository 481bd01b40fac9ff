"""The model responses of one rollout, without those it inherited."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from sidelight.fleet.model import Billing
from sidelight.sources.codex.compressed import all_lines
from sidelight.sources.codex.layout import find_relative, parent_of, thread_of
from sidelight.sources.codex.records import RECORD, Payload, Record, TokenInfo, Usage
from sidelight.sources.history import Response, looks_unique
from sidelight.sources.records import Unreadable, decode

# A line with none of these means nothing to a Meter.
MARKS = (
    b'"token_', b'"turn_context"', b'"session_meta"', b'"task_started"',
    b'"thread_settings_applied"', b'"web_search_call"',
)  # fmt: skip
_STANDARD_TIERS = ("default", "auto", "standard")
_UUID7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")  # these sort by time


class Meter(Struct):
    """Fed a rollout's records in order. Can be stored, to go on where it stopped."""

    thread: str
    cwd: str | None = None
    model: str = "unknown"
    origin: str | None = None  # the thread it was forked from
    own_from: int = 0  # the first ordinal that was not copied from there
    in_copied_turn: bool = False
    in_copied_counts: bool = True
    has_records: bool = False  # then its token_count events only repeat them
    totals: str = ""
    root: str | None = None  # the thread that began its session
    provider: str = ""
    tier: str = ""
    web_searches: int = 0  # in the response whose usage is still to come
    last_id: str = ""  # of the last response, and its turn
    last_turn: str | None = None
    reuses_ids: bool = False

    @classmethod
    def of(cls, path: Path) -> "Meter":
        return cls(thread_of(path) or path.stem)

    @property
    def session(self) -> str:
        return self.root or self.thread

    def read(self, record: Record, path: Path) -> Response | None:
        payload = record.payload
        if record.type == "session_meta":
            self._read_head(payload)
        elif record.type == "turn_context":
            self.model = payload.model or self.model
            self.tier = payload.service_tier or self.tier
        elif settings := payload.thread_settings:
            self.provider = settings.model_provider_id or self.provider
            self.tier = settings.service_tier or ""
        elif payload.type == "web_search_call":
            self.web_searches += not self.is_copy(record)
        elif payload.type == "task_started" and self.origin:
            turn = payload.turn_id or ""
            timed = _UUID7.match(turn) and _UUID7.match(self.thread)
            self.in_copied_turn = bool(timed) and turn[:13] < self.thread[:13]
        elif record.type == "token_usage_record" and payload.usage and not self.is_copy(record):
            self.has_records = True
            model, billing = payload.model or self.model, self._billing(payload)
            return Response(
                self._id_of(record, payload.usage), model, payload.usage.tokens, billing
            )
        elif payload.type == "token_count" and payload.info and not self.has_records:
            return self._read_count(record, payload.info, path)
        return None

    def is_copy(self, record: Record) -> bool:
        """Whether the record just read is history from the thread that this one came from."""
        return self.in_copied_turn or 0 < (record.ordinal or 0) < self.own_from

    def _id_of(self, record: Record, usage: Usage) -> str:
        """The API's id, with more added where a gateway may have given it to other responses."""
        id, turn = record.payload.response_id or "", record.payload.turn_id
        self.reuses_ids |= id == self.last_id and turn != self.last_turn
        self.last_id, self.last_turn = id, turn
        if looks_unique(id) and not self.reuses_ids:
            return f"{id}/{usage.total_tokens}"
        return f"{id}/{self.thread}@{record.timestamp}/{usage.total_tokens}"

    def _billing(self, payload: Payload) -> Billing | None:
        """None for an ordinary response. One in fast mode may still report the default tier."""
        tiers = (payload.service_tier, self.tier)
        tier = next((tier for tier in tiers if tier and tier not in _STANDARD_TIERS), "")
        provider = "" if self.provider == "openai" else self.provider
        searches, self.web_searches = self.web_searches, 0
        return (
            Billing(provider, tier, web_searches=searches) if provider or tier or searches else None
        )

    def _read_head(self, head: Payload) -> None:
        if head.id != self.thread:  # copied along with the rest
            self.origin = self.origin or head.id
            return
        self.cwd, self.origin = self.cwd or head.cwd, head.forked_from_id
        self.root, self.provider = head.session_id or parent_of(head), head.model_provider or ""
        self.own_from = head.subagent_history_start_ordinal or 0
        self.in_copied_turn, self.in_copied_counts, self.has_records = False, True, False

    def _read_count(self, record: Record, info: TokenInfo, path: Path) -> Response | None:
        """Older versions give a response no id, and repeat it. The running total tells it apart."""
        if not info.total_token_usage or not info.last_token_usage:
            return None
        before, self.totals = self.totals, _name(info.total_token_usage)
        tokens = info.last_token_usage.tokens
        if self.totals == before or not tokens.total or self.is_copy(record):
            return None
        owner = self.thread
        if self.origin and self.in_copied_counts:
            inherited = _totals_of(self.origin, path)
            if inherited is None:
                owner = self.origin  # so that two forks of a lost thread count its history once
            elif self.totals in inherited:
                return None
            else:
                self.in_copied_counts = False
        return Response(f"{owner}/{self.totals}", self.model, tokens, self._billing(record.payload))


def _name(total: Usage) -> str:
    return f"{total.input_tokens}/{total.cached_input_tokens}/{total.output_tokens}"


@lru_cache(maxsize=4)
def _totals_of(thread: str, fork: Path) -> frozenset[str] | None:
    path = find_relative(fork, thread)
    try:
        return frozenset(_running_totals(path)) if path else None
    except OSError:
        return None


def _running_totals(path: Path) -> Iterator[str]:
    for line in all_lines(path):
        try:
            info = decode(RECORD, line).payload.info if line and b'"token_count"' in line else None
        except Unreadable:
            continue
        if info and info.total_token_usage:
            yield _name(info.total_token_usage)
