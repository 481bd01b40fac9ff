"""Checks of each other machine: its command, its feed and its hooks."""

from collections.abc import Iterator
from importlib.metadata import version

from sidelight.settings.schema import RemoteSettings, Settings
from sidelight.setup.doctor.finding import Finding
from sidelight.setup.doctor.relay import Health
from sidelight.setup.remotes import advice

_CLOCK_SECONDS = 60


def check_remotes(settings: Settings, health: Health | None) -> Iterator[Finding]:
    seen = {remote["name"]: remote for remote in health.get("remotes", ())} if health else {}
    for name, remote in settings.remotes.items():
        for finding in _check(remote, seen.get(name)):
            yield finding._replace(private=": ".join(filter(None, (name, finding.private))))


def _check(settings: RemoteSettings, remote: Health | None) -> Iterator[Finding]:
    if remote is None:
        yield Finding("remote", "note", "No relay follows it")
    elif remote["state"] == "connecting":
        yield Finding("remote", "note", "Connecting")
    elif remote["state"] == "stopped":
        yield Finding("remote", "note", "Its distribution is stopped, and is left so")
    elif remote["state"] == "offline":
        fix = advice(remote["problem"]) or "Try the command that `sidelight remote list` shows."
        yield Finding("remote", "fail", "Offline; the relay keeps trying", fix, remote["problem"])
    else:
        yield from _check_connected(settings, remote)


def _check_connected(settings: RemoteSettings, remote: Health) -> Iterator[Finding]:
    summary, ahead = "Connected", remote["clock_ahead"]
    if abs(ahead) > _CLOCK_SECONDS:
        summary += f"; its clock is {abs(ahead) / 60:,.0f} min off, which is allowed for"
    if remote["skipped_lines"]:
        summary += f"; other output skipped, in lines: {remote['skipped_lines']}"
    yield Finding("remote", "ok", summary)
    if remote["version"] != version("sidelight"):
        fix = "Use one version on both machines."
        yield Finding("remote", "note", "Runs another version", fix, remote["version"])
    yield _check_hooks(remote["hooks"])
    if remote["shared"] and settings.count_usage:
        summary = "Shares a client's files with this machine, so their cost counts twice"
        fix = "Run `sidelight config set remotes.NAME.count_usage false`."
        yield Finding("remote", "warn", summary, fix)


def _check_hooks(count: int | None) -> Finding:
    if count is None:
        summary = "Read-only, so changes show later and requests cannot be answered"
        fix = "That machine has a relay, another feed or displays of its own. Its hooks go there."
        return Finding("remote events", "warn", summary, fix)
    if not count:
        fix = "Run `sidelight hooks install` there and send a prompt, or try `doctor` there."
        return Finding("remote events", "warn", "No event seen yet", fix)
    return Finding("remote events", "ok", f"{count} seen")
