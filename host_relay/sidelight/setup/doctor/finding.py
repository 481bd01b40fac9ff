"""The result of one check."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """`check`, `summary` and `fix` go into bug reports, so they hold no path or chosen name."""

    check: str
    status: Literal["ok", "note", "warn", "fail"]
    summary: str
    fix: str | None = None
    private: str | None = None  # for the user's terminal only
