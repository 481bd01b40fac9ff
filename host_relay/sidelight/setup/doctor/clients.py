"""Checks of the clients' hooks and files, and of the curl that hooks run."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sidelight.api import published
from sidelight.api.client import find_relay
from sidelight.errors import UserError
from sidelight.live.once import read_fleet
from sidelight.programs import find_program
from sidelight.settings.schema import Settings
from sidelight.setup import hooks
from sidelight.setup.doctor.finding import Finding
from sidelight.setup.doctor.relay import Health
from sidelight.setup.hooks.edits import decoded, read
from sidelight.sources.clients import CLIENTS, client_dirs

_LOSSES = ("unreadable_records", "oversized_records", "unreadable_files", "refused_hooks")


def check_clients(settings: Settings, health: Health | None) -> Iterator[Finding]:
    present = hooks.present_clients(settings)
    if not (present or settings.remotes):
        fix = (
            "If its files are in an unusual place, set clients.claude.dirs. "
            "If it runs in WSL, in a container or over SSH, see `sidelight remote`."
        )
        yield Finding("clients", "warn", "No client was found on this machine", fix)
    for client, chosen in settings.clients.items():
        for folder in client_dirs(client, settings) if chosen.dirs else ():
            if not folder.is_dir():
                summary = "A listed directory does not exist"
                fix = f"Correct clients.{client}.dirs."
                yield Finding(f"{client} files", "warn", summary, fix, str(folder))
    for client in present:
        in_projects = hooks.project_files(client)
        usual = hooks.hook_files(client, settings)
        if in_projects:
            usual = [path for path in usual if hooks.has_hooks(client, path)]
        installed = [_check_file(client, path, settings) for path in (*usual, *in_projects)]
        yield from installed
        if health and (counts := health["sources"].get(client)):
            if counts["hooks"] or any(finding.status == "ok" for finding in installed):
                yield _check_firing(client, counts)
            yield _check_records(client, counts)


def check_data(settings: Settings) -> Iterator[Finding]:
    """The files tell most of it with no relay running. A relay also learns of some from hooks."""
    warnings = read_fleet(settings, time.time(), everything=False).warnings
    with suppress(UserError):  # the relay's own check reports that
        if relay := find_relay():
            warnings += relay.get("/v1/state").get("warnings", [])
    for warning in dict.fromkeys(warnings):
        summary = "Something cannot be read, so sessions or usage may be missing"
        fix = "If the cause is not yours to mend, upgrade Sidelight or report it."
        yield Finding("data", "warn", summary, fix, warning)


def check_codex_daemon(settings: Settings) -> Iterator[Finding]:
    daemon_dirs = [folder / "app-server-control" for folder in client_dirs("codex", settings)]
    files = [*hooks.hook_files("codex", settings), *hooks.project_files("codex")]
    has_hooks = any(hooks.has_hooks("codex", path) for path in files)
    on_windows = sys.platform == "win32"
    if on_windows and has_hooks and any(map(Path.exists, daemon_dirs)):
        summary = "Codex's daemon may open a console window for each hook"
        fix = "Use `codex --no-daemon`, or run `sidelight hooks uninstall --client codex`."
        yield Finding("codex hooks", "note", summary, fix)


def check_curl(relay_runs: bool) -> Finding:
    curl = find_program("curl")
    if not curl:
        return Finding("curl", "fail", "Not found, so no hook can reach the relay", "Install curl.")
    found = re.match(r"curl (\d[\d.]*)", _run(curl, "--version"))
    if not found:
        return Finding("curl", "fail", "Does not run", "Install curl again.", curl)
    if not relay_runs:
        return Finding("curl", "ok", f"Version {found[1]}")
    # A GET passes the token check and is then refused, so it counts as no event.
    options = published.hook_file("claude")
    reply = _run(
        curl, "-s", "-m", "3", "-w", "%{http_code}", "-K", options.name, cwd=options.parent
    )
    if reply.endswith("405"):
        return Finding("curl", "ok", f"Version {found[1]}, and it reaches the relay")
    fix = "Restart the relay."
    if "snap" in Path(curl).parts:
        fix = "This curl is a Snap, which cannot read hidden folders. Install your system's."
    return Finding("curl", "fail", "Cannot reach the relay as a hook would", fix, curl)


def _run(curl: str, *arguments: str, cwd: Path | None = None) -> str:
    try:
        return subprocess.run(
            [curl, "-q", *arguments],
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=10,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _check_file(client: str, path: Path, settings: Settings) -> Finding:
    check, installer = f"{client} hooks", hooks.installer(client)
    is_usual = path in hooks.hook_files(client, settings)
    fix = f"Run `sidelight hooks install --client {client}" + (
        "`." if is_usual else " --project` in that project."
    )
    try:
        text = decoded(read(path))
        if not installer.is_installed(text):
            summary = "Not installed, so changes show later and requests cannot be answered"
            return Finding(check, "warn", summary, fix, str(path))
        if reason := installer.why_renew(text, path):
            return Finding(check, "warn", reason, f"{fix} {installer.NEXT_STEP}", str(path))
        if hooks.with_hooks(client, text, path, settings) != text:
            return Finding(check, "warn", "Out of date, or changed since", fix, str(path))
        if obstacle := installer.obstacle(text, path):
            return Finding(check, "warn", "Installed, but not allowed to run", obstacle, str(path))
    except UserError as error:
        summary = "Its settings cannot be understood"
        return Finding(check, "fail", summary, f"Mend the file. {fix}", f"{path}: {error}")
    return Finding(check, "ok", "Installed", private=str(path))


def _check_firing(client: str, counts: Health) -> Finding:
    check = f"{client} events"
    if not counts["hooks"]:
        fix = f"Send {CLIENTS[client].title} a prompt. {hooks.installer(client).NEXT_STEP}"
        return Finding(check, "warn", "No event seen yet", fix)
    minutes = max(0, time.time() - (counts["last_hook_at"] or time.time())) // 60
    when = f"{minutes:.0f} min ago" if minutes else "just now"
    return Finding(check, "ok", f"{counts['hooks']} seen, the last {when}")


def _check_records(client: str, counts: Health) -> Finding:
    check = f"{client} files"
    if lost := [f"{name.replace('_', ' ')}: {counts[name]}" for name in _LOSSES if counts[name]]:
        fix = "Only those are lost. If they keep growing, upgrade Sidelight or report it."
        return Finding(check, "warn", ", ".join(lost).capitalize(), fix)
    return Finding(check, "ok", f"{counts['files']} read")
