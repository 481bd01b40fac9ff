"""Numbers, times and states in words, the same on every screen and in the terminal."""

import datetime as dt
import re
from datetime import datetime
from functools import lru_cache

from sidelight.content.text import one_line
from sidelight.fleet.model import Limit, Problem, Session, Spend

UNKNOWN = "–"
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")  # not strftime's, which follow the locale
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_FAMILY = "opus|sonnet|haiku|fable|mythos"
_VERSION = r"\d{1,2}(?:[-.]\d{1,2})?(?!\d)"
_FAMILY_FIRST = re.compile(rf"(?P<family>{_FAMILY})-(?P<version>{_VERSION})")
_VERSION_FIRST = re.compile(rf"claude-(?P<version>{_VERSION})-(?P<family>{_FAMILY})")


def join(*parts: str | None) -> str:
    """The parts that are there, with dots between."""
    return " · ".join(part for part in parts if part)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def age(seconds: float) -> str:
    """42s, 4m, 2h, 3d: as a board ticks it."""
    for unit, size, least in (("d", 86_400, 2), ("h", 3600, 1), ("m", 60, 1)):
        if seconds >= size * least:
            return f"{int(seconds // size)}{unit}"
    return f"{max(0, int(seconds))}s"


def ago(seconds: float) -> str:
    return "just now" if seconds < 60 else f"{age(seconds)} ago"


def reading_age(seconds: float) -> str | None:
    """Of a limit's reading, once it is old enough to doubt."""
    return f"read {ago(seconds)}" if seconds >= 300 else None


def duration(seconds: float) -> str:
    """0.4s, 42s, 4m 12s, 25m, 1h 05m."""
    if seconds < 9.95:
        return f"{max(0.0, seconds):.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 10:
        return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"
    return f"{minutes}m" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"


def tokens(number: int | None) -> str:
    """950, 1.2k, 356k, 1.4M."""
    if number is None:
        return UNKNOWN
    if number < 1000:
        return str(number)
    for unit, size in (("k", 1e3), ("M", 1e6)):
        if number < 999.5 * size:
            return _short(number / size) + unit
    return _short(number / 1e9) + "B"


def dollars(usd: float) -> str:
    if 0 < usd < 0.005:
        return "<$0.01"
    return f"${usd:.2f}" if usd < 999.995 else f"${usd:,.0f}"


def money(spend: Spend | None) -> str:
    """$3.42, or "$3.42+" while some of its tokens have no price. Never $0 for the unknown."""
    if spend is None:
        return UNKNOWN
    if not spend.unpriced_tokens:
        return dollars(spend.priced_usd)
    return dollars(spend.priced_usd) + "+" if spend.priced_usd >= 0.005 else "unpriced"


def session_cost(session: Session) -> str:
    """The client's own figure where we have no price. Empty until either is known."""
    spend, usd = session.spend, session.cost_usd
    if usd is not None and (spend is None or usd > spend.priced_usd):
        return dollars(usd)
    return money(spend) if spend else ""


def percent(share: float) -> str:
    """Of a share from 0 to 100. It says 100% only when that is reached."""
    return f"{min(round(share), 99) if share < 100 else 100}%"


@lru_cache(maxsize=256)
def model(id: str | None, version: bool = True) -> str:
    """Gives "Opus 5.5" for claude-opus-5-5, or just "Opus". Empty if it is unknown."""
    name = one_line(id or "").rpartition("/")[2]
    if found := _FAMILY_FIRST.search(name) or _VERSION_FIRST.search(name):
        family = found["family"].title()
        return f"{family} {found['version'].replace('-', '.')}" if version else family
    if re.fullmatch(_FAMILY, name):
        return name.title()
    name = re.sub(r"-\d{4}-?\d\d-?\d\d$", "", name)
    if found := re.fullmatch(r"gpt-([^-]+)(.*)", name):
        return f"GPT-{found[1]}{found[2].replace('-', ' ').title()}"
    return name


def clock(moment: datetime) -> str:
    return f"{moment.hour:02}:{moment.minute:02}"


def date(moment: dt.date) -> str:
    return f"{moment.day} {_MONTHS[moment.month - 1]}"


def weekday(number: int) -> str:
    return _DAYS[number]


def when(moment: datetime, now: datetime) -> str:
    """14:31 today, "Mon 14:31" within a week either way, else "3 Dec". Both in local time."""
    days = abs((moment.date() - now.date()).days)
    if days > 6:
        return date(moment)
    return f"{_DAYS[moment.weekday()]} {clock(moment)}" if days else clock(moment)


def window(minutes: int) -> str:
    """5h, 7d."""
    for unit, size in (("d", 1440), ("h", 60)):
        if minutes >= size and minutes % size == 0:
            return f"{minutes // size}{unit}"
    return f"{minutes}m"


def limit_name(limit: Limit) -> str:
    """Such as "Claude 5h", or "Claude work 5h" for a named account."""
    return one_line(f"{limit.client_name} {limit.account or ''} {window(limit.window_minutes)}")


def state(name: str) -> str:
    """Of a session or an agent."""
    return name.replace("_", " ")


def tally(number: int, name: str) -> str:
    """Of sessions in a state: "1 needs you", "2 need you", "3 done"."""
    return f"{number} {'need you' if name == 'needs_you' and number != 1 else state(name)}"


def sentence(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def problem(what: Problem) -> str:
    """Such as "refused · cyber", or an error's cause."""
    if what.kind == "refusal":
        return join("refused", one_line(what.category or ""))
    return one_line(what.cause) or ("usage limit" if what.kind == "limit" else "API error")


def _short(number: float) -> str:
    return f"{number:.1f}".removesuffix(".0") if number < 9.95 else f"{number:.0f}"
