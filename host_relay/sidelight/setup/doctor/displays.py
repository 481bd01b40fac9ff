"""Checks of each display: its port, its firmware and its memory."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from serial.tools import list_ports

from sidelight.boards.bundle import firmware_identity
from sidelight.boards.catalogue import find_board
from sidelight.errors import UserError
from sidelight.frontends.board.ports import is_remembered
from sidelight.links.pairings import SIMULATOR_ID
from sidelight.settings.schema import DisplaySettings, Settings
from sidelight.setup.doctor.finding import Finding
from sidelight.setup.doctor.relay import Health
from sidelight.setup.flashing.usb import is_same_port
from sidelight.setup.wsl import WINDOWS_STEPS, inside_wsl
from sidelight_fw.wire import PROTOCOL

_LOW_HEAP_BYTES = 8 * 1024
_CLOSE_OTHERS = "Close the serial monitor, Thonny or mpremote that holds it."


def check_displays(settings: Settings, health: Health | None) -> Iterator[Finding]:
    connected = health["displays"] if health else []
    states = dict(health["ports"]) if health else {}
    relay_pid = health["pid"] if health else None
    for display in connected:
        states.pop(display["place"], None)
        yield from _check_connected(display)
    expected = {
        name: display for name, display in settings.displays.items() if not _is_simulator(display)
    }
    for name, display in expected.items():
        if any(other["name"] == name or other["place"] == display.port for other in connected):
            continue
        if port := _find_port(display):
            yield _check_port(port, states.pop(port, None), relay_pid)._replace(
                private=f"{name} on {port}"
            )
        else:
            why = health.get("radios", {}).get(display.id) if health else None
            yield _absent(display)._replace(private=": ".join(filter(None, (name, why))))
    for port, state in states.items():  # named by `run --port`
        yield _check_port(port, state, relay_pid)._replace(private=port)
    if not (connected or expected or states):
        fix = "`sidelight flash` sets up a board; `sidelight sim` needs none."
        yield Finding("display", "note", "None is set up", fix)
    if inside_wsl() and all(display["simulated"] for display in connected):
        yield Finding("wsl", "warn", "WSL does not see USB boards", WINDOWS_STEPS)


def _is_simulator(display: DisplaySettings) -> bool:
    """Its table may stay for the next run, and nothing is wrong meanwhile."""
    return not display.has_link and (display.id or "").startswith(SIMULATOR_ID)


def _check_connected(display: Health) -> Iterator[Finding]:
    name = display["name"]
    how = "simulated" if display["simulated"] else f"over {display['link']}"
    yield Finding(
        "display", "ok", f"{display['board']}, {how}", private=f"{name} on {display['place']}"
    )
    yield _check_firmware(display)._replace(private=name)
    if isinstance(heap := display["heap"], int):
        summary = f"{heap // 1024} KB free"
        if heap < _LOW_HEAP_BYTES:
            yield Finding(
                "heap", "warn", summary, "If it restarts by itself, please report it.", name
            )
        else:
            yield Finding("heap", "ok", summary, private=name)


def _check_firmware(display: Health) -> Finding:
    firmware = display["firmware"]
    flash = f"Run `sidelight flash{' --display NAME' if display['link'] != 'usb' else ''}`."
    summary = f"Version {firmware['version'] or 'unknown'}"
    if display["protocol"] > PROTOCOL:
        return Finding(
            "firmware", "fail", f"{summary}, too new for this relay", "Upgrade Sidelight."
        )
    if display["protocol"] < PROTOCOL:
        return Finding("firmware", "fail", f"{summary}, too old for this relay", flash)
    try:
        current = firmware_identity(find_board(display["board"]))
    except UserError:
        fix = (
            "`sidelight boards` lists those it knows, or says what is wrong with your boards.toml."
        )
        return Finding("firmware", "note", f"{summary}, on a board that this Sidelight lacks", fix)
    if firmware["build"] != current["build"]:
        summary += f"; it works, but is not the build that {current['version']} brings"
        return Finding("firmware", "warn", summary, flash)
    return Finding("firmware", "ok", f"{summary}, current")


def _find_port(display: DisplaySettings) -> str | None:
    if display.port:
        return display.port
    ports = list_ports.comports() if display.usb_id else []
    return next((port.device for port in ports if is_remembered(port, display)), None)


def _absent(display: DisplaySettings) -> Finding:
    if display.radio:
        fix = "Check its power and range. `sidelight pair`, over USB, tests the link."
        if sys.platform == "darwin":
            page = "Local Network" if display.radio == "wifi" else "Bluetooth"
            fix += (
                f"\nIn System Settings > Privacy & Security > {page}, allow Sidelight, or the "
                "terminal that runs it. Then restart the relay."
            )
        return Finding("display", "warn", f"Not connected over {display.radio}", fix)
    if not display.usb_id:
        fix = "Run `sidelight flash`, or set displays.NAME.port."
        return Finding("display", "warn", "Has settings, but no port", fix)
    socket = "its usual socket" if display.usb_location else "a socket"
    fix = f"Plug it into {socket}, with a cable that carries data, or run `sidelight flash` again."
    return Finding("display", "warn", "Not plugged in", fix)


def _check_port(port: str, state: str | None, relay_pid: int | None) -> Finding:
    """`state` is what the relay last made of it."""
    if not _is_present(port):
        fix = "Plug it in, with a cable that carries data."
        return Finding("port", "warn", "Not plugged in", fix)
    if sys.platform != "win32" and "://" not in port:
        if not os.access(port, os.R_OK | os.W_OK):
            return Finding("port", "fail", "You may not open it", _permission_fix(Path(port)))
        if holder := _other_holder(port, relay_pid):
            return Finding("port", "fail", f"Busy: process {holder} has it open", _CLOSE_OTHERS)
    if state == "silent":
        fix = "Press the board's reset button. If its screen stays blank, run `sidelight flash`."
        return Finding("port", "fail", "Open, but no Sidelight firmware speaks on it", fix)
    if state and state.startswith("cannot be used"):
        # Windows says PermissionError of a port that is in use.
        if any(word in state for word in ("exclusively lock", "busy", "PermissionError")):
            return Finding("port", "fail", "Busy", _CLOSE_OTHERS)
        return Finding("port", "fail", "Cannot be opened", "Unplug it and plug it in again.")
    return Finding("port", "note", "Present; the relay has not connected to it")


def _is_present(port: str) -> bool:
    if "://" in port:
        return True
    if sys.platform == "win32":
        return any(is_same_port(found.device, port) for found in list_ports.comports())
    return Path(port).exists()


def _permission_fix(port: Path) -> str:
    with suppress(KeyError, OSError):
        if (group := port.group()) != "root":
            return f"Run `sudo usermod -aG {group} $USER`, then log out and in again."
    return "Add a udev rule that gives you the port."


def _target_of(descriptor: Path) -> str | None:
    """None if it has just been closed, which must not hide the process's other files."""
    try:
        return str(descriptor.readlink())
    except FileNotFoundError:
        return None


def _other_holder(port: str, relay_pid: int | None) -> int | None:
    """Linux lets two programs share a port and steal each other's bytes, with no error."""
    device = os.path.realpath(port)
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int(process.name) != relay_pid and any(
                _target_of(descriptor) == device for descriptor in (process / "fd").iterdir()
            ):
                return int(process.name)
    return None
