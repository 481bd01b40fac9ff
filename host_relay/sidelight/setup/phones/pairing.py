"""Pairing, listing and revoking browsers. Enrolment is written here, and never by the relay."""

import os
import sys
import threading
import webbrowser
from contextlib import closing
from typing import NamedTuple

import click
import msgspec

from sidelight.api.client import RelayClient
from sidelight.control.enrolment import enrol, enrolled_devices, revoke
from sidelight.errors import UserError
from sidelight.frontends.web.browsers import (
    KIND,
    Browser,
    add_browser,
    load_browsers,
    remove_browser,
)
from sidelight.settings.store import load_settings, update_settings
from sidelight.setup.terminal import is_attended


class ListedDevice(NamedTuple):
    id: str
    name: str
    origin: str | None  # None if only its enrolment is left
    enrolled: bool
    added_at: float


def pair(relay: RelayClient, here: bool, name: str | None, opens: bool) -> None:
    with closing(relay.stream("/v1/web/pairings", {"here": here})) as progress:
        for step in progress:
            if step["problem"]:
                raise UserError(f"{step['problem']} Nothing was paired.")
            if claim := step["claim"]:
                browser = msgspec.convert(claim["browser"], Browser)
                browser = msgspec.structs.replace(browser, name=name or browser.name)
                _confirm(browser, claim["digits"])
                if claim["replaces"]:
                    forget(claim["replaces"])
                relay.post("/v1/web/reload", {})
                return
            _invite(step["origin"], step["code"], here, opens)
    raise UserError("The relay has stopped. Nothing was paired.")


def listed_devices() -> list[ListedDevice]:
    """Raises UserError if either file is damaged."""
    enrolled = {device.id: device for device in enrolled_devices() if device.kind == KIND}
    known = [
        ListedDevice(it.id, it.name, it.origin, bool(enrolled.pop(it.id, None)), it.added_at)
        for it in load_browsers()
    ]
    left = [ListedDevice(it.id, it.name, None, True, it.enrolled_at) for it in enrolled.values()]
    return known + left


def find_device(typed: str) -> ListedDevice:
    wanted, devices = typed.strip().casefold(), listed_devices()
    found = [device for device in devices if wanted in (device.id, device.name.casefold())]
    found = found or [device for device in devices if device.id.startswith(wanted)]
    if not found:
        raise UserError(f"No device is called {typed!r}. `sidelight web devices` lists them.")
    if len(found) > 1:
        raise UserError(f"{typed!r} could be {' or '.join(it.id for it in found)}. Give its id.")
    return found[0]


def forget(id: str) -> None:
    revoke(KIND, id)
    remove_browser(id)


def close_unless_paired() -> None:
    """No port stays open to the network that no phone can use."""
    settings = load_settings().web
    if settings.phones and not any(browser.is_phone for browser in load_browsers()):
        update_settings({("web", "phones"): False})
        click.echo("No phone is paired, so the port for phones is closed.")
        if settings.https == "tailscale":
            click.echo(f"`tailscale serve --https={settings.phone_port} off` ends its forwarding.")


def show_qr(link: str) -> None:
    import segno

    segno.make_qr(link, error="l").terminal(compact=True, border=2)


def open_browser(link: str) -> None:
    # With no desktop it would be a text browser, which takes the terminal and runs no script.
    desktop = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "WSL_DISTRO_NAME")
    if sys.platform == "linux" and not any(map(os.environ.get, desktop)):
        return
    # A browser named in BROWSER is waited for until it quits.
    opening = threading.Thread(target=webbrowser.open, args=(link,), daemon=True)
    opening.start()
    opening.join(2)


def _invite(origin: str, code: str, here: bool, opens: bool) -> None:
    link = f"{origin}/#pair={code}"
    if here:
        click.echo(f"Open {link}")
    else:
        show_qr(link)
        click.echo(f"Scan this, or open {origin} on the phone.")
    click.echo(f"The code is {code[:4]}-{code[4:]}. It works once, for two minutes.")
    if opens:
        open_browser(link)


def _confirm(browser: Browser, digits: str) -> None:
    if not click.confirm(f"{browser.name} gave the code. Does it show {digits}?"):
        raise UserError("Nothing was paired.")
    approvals = load_settings().approvals
    question = "May it allow requests and steer your agents?"
    question += "" if approvals else " This turns `approvals` on."
    # A script, which an agent may be running, can pair a browser only to watch.
    if browser.key and is_attended() and click.confirm(question):
        enrol(KIND, browser.id, browser.name, browser.key)
        if not approvals:
            update_settings({("approvals",): True})
        outcome = "It can answer."
    elif browser.origin.startswith("http:") and browser.is_phone:
        outcome = "On plain http it only watches. To answer, see `sidelight web pair --help`."
    elif browser.key and not is_attended():
        outcome = "It cannot answer, since that must be confirmed at a terminal."
    else:
        outcome = "It cannot answer."
    add_browser(browser)
    click.echo(f"Paired {browser.name} ({browser.id}). {outcome}")
