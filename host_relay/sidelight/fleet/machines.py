"""Joining what other machines report to what this one knows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from sidelight.fleet.model import Limit, Moment, Session

_SAME_RESET_SECONDS = 120  # a client may work the time out from "resets in"

Account = dict[int, Limit]  # by window


class Machine(Struct, kw_only=True):
    """Another machine, as last heard of. Its sessions' keys start with its name and a slash."""

    name: str
    state: Literal["connecting", "connected", "offline", "stopped"] = "connecting"
    problem: str | None = None  # why it is offline
    stale_since: float | None = None
    sessions: dict[str, Session] = field(default_factory=dict)
    limits: list[Limit] = field(default_factory=list)
    timeline: set[Moment] = field(default_factory=set)


def distinct_sessions(own: Mapping[str, Session], machines: Iterable[Machine]) -> list[Session]:
    """A container may share a client's folder with its host. The copy that has hooks is real."""
    best = dict(own)
    for machine in machines:
        for session in machine.sessions.values():
            key = session.key.removeprefix(f"{machine.name}/")
            if key not in best or _trust(session) > _trust(best[key]):
                best[key] = session
    return list(best.values())


def _trust(session: Session) -> tuple[bool, bool]:
    return session.stale_since is None, session.hooks_seen


def distinct_limits(own: list[Limit], others: Mapping[str, list[Limit]]) -> list[Limit]:
    """One account on several machines shows once. Any other is named for its machine."""
    accounts = _accounts(own)
    for name, limits in others.items():
        earlier = list(accounts)
        for account in _accounts(limits):
            known = next((other for other in earlier if _is_same(other, account)), None)
            if known is None:
                label = " ".join(filter(None, (name, _any(account).account)))
                accounts.append(known := {})
            else:
                label = _any(known).account or ""
            for window, limit in account.items():
                if window not in known or limit.read_at > known[window].read_at:
                    known[window] = replace(limit, account=label or None)
    return [account[window] for account in accounts for window in sorted(account)]


def _accounts(limits: list[Limit]) -> list[Account]:
    accounts: defaultdict[object, Account] = defaultdict(dict)
    for limit in limits:
        accounts[limit.client, limit.account][limit.window_minutes] = limit
    return list(accounts.values())


def _is_same(one: Account, other: Account) -> bool:
    """No credentials are read, so an account is known by when its windows reset."""
    resets = [(one[window].resets_at, other[window].resets_at) for window in one if window in other]
    agree = [abs(a - b) < _SAME_RESET_SECONDS for a, b in resets if a and b]
    return _any(one).client == _any(other).client and bool(agree) and all(agree)


def _any(account: Account) -> Limit:
    return next(iter(account.values()))
