"""sidelight web"""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import click

from sidelight.api.client import RelayClient, find_relay
from sidelight.errors import UserError
from sidelight.settings.store import load_settings, update_settings
from sidelight.setup.terminal import printable

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_no_open_option = click.option("--no-open", is_flag=True, help="Only print the link.")


@click.group(invoke_without_command=True)
@_no_open_option
@click.option("--demo", is_flag=True, help="Play a scripted fleet through a scratch relay.")
@click.pass_context
def command(ctx: click.Context, no_open: bool, demo: bool) -> None:
    """Open the page, and print a link that signs in one browser on this computer, once.

    If no relay is running, this runs one until Ctrl-C.
    """
    if ctx.invoked_subcommand:
        if demo or no_open:
            raise click.UsageError("An option must follow the command that it is for.")
        return
    from sidelight.setup.phones.pairing import open_browser

    with _relay(demo) as relay:
        link = relay.post("/v1/web/links", {})["link"]
        click.echo(link)
        port = load_settings().web.port
        if port and f":{port}/" not in link:
            click.echo(
                f"Port {port} is taken, so this address will not last. Set web.port.", err=True
            )
        if not no_open:  # with a link of its own, so that the printed one serves another browser
            open_browser(relay.post("/v1/web/links", {})["link"])


@command.command()
@click.option("--here", is_flag=True, help="Enrol a browser on this computer, to answer from it.")
@click.option("--http", is_flag=True, help="Use plain http, which only watches. The first default.")
@click.option("--tailscale", is_flag=True, help="Use HTTPS through `tailscale serve`.")
@click.option("--private-root", is_flag=True, help="Use HTTPS with a root that the phone installs.")
@click.option("--certificate", type=_FILE, help="Use HTTPS with this PEM certificate.")
@click.option("--key", type=_FILE, help="The certificate's key, if it is in a file of its own.")
@click.option("--host", metavar="NAME", help="The name or address by which phones reach this one.")
@click.option("--name", metavar="NAME", help="What to call the device in lists and the audit log.")
@_no_open_option
def pair(here: bool, name: str | None, no_open: bool, **route: Any) -> None:
    """Pair a phone or tablet, by a QR or typed code that you confirm here.

    This opens a port to your network, until the last phone is forgotten. Over plain http a phone
    only watches; over HTTPS it can be enrolled to answer. The choice is remembered.
    """
    if (
        here + sum(bool(route[way]) for way in ("http", "tailscale", "private_root", "certificate"))
        > 1
    ):
        raise click.UsageError(
            "Give at most one of --here, --http, --tailscale, --private-root and --certificate."
        )
    if route["key"] and not route["certificate"]:
        raise click.UsageError("--key goes with --certificate.")
    if route["host"] is not None and (here or route["tailscale"]):
        raise click.UsageError("--host goes with neither --here nor --tailscale.")
    if name is not None and not (name.strip() and name.isprintable() and len(name) <= 40):
        raise click.BadParameter("it must be one line of up to 40 characters.", param_hint="--name")

    from sidelight.setup.phones import pairing, routes

    pairing.listed_devices()  # a damaged file must stop it before any port is opened
    with _relay() as relay:
        try:
            if not here:
                routes.open_to_phones(routes.Route(**route))
            pairing.pair(relay, here, name and name.strip(), opens=here and not no_open)
        finally:
            if not here:
                pairing.close_unless_paired()


@command.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def devices(as_json: bool) -> None:
    """List the browsers that are signed in or paired."""
    from sidelight.setup.phones.pairing import listed_devices

    found = listed_devices()
    if as_json:
        click.echo(json.dumps({"version": 1, "devices": [it._asdict() for it in found]}, indent=2))
        return
    if not found:
        click.echo("No browser is signed in or paired. `sidelight web pair` adds a phone.")
    width = max((len(device.name) for device in found), default=0)
    for device in found:
        may = "answers" if device.enrolled else "watches"
        added = _date(device.added_at)
        line = f"{device.id}  {device.name:{width}}  {may}  {added}  {device.origin or ''}"
        click.echo(printable(line))


@command.command()
@click.argument("device", required=False)
@click.option("--all", "everything", is_flag=True, help="Forget every browser.")
def forget(device: str | None, everything: bool) -> None:
    """Revoke a browser at once. DEVICE is its name, or its id or the start of it."""
    if everything == bool(device and device.strip()):
        raise click.UsageError("Give a DEVICE or --all. `sidelight web devices` lists them.")
    from sidelight.setup.phones import pairing

    chosen = [pairing.find_device(device)] if device else pairing.listed_devices()
    for one in chosen:
        pairing.forget(one.id)
    if chosen and load_settings().web.enabled and (relay := find_relay()):
        relay.post("/v1/web/reload", {})
    forgotten = "\n".join(f"Forgot {one.name} ({one.id})." for one in chosen)
    click.echo(printable(forgotten) or "There are none.")
    pairing.close_unless_paired()


@contextmanager
def _relay(demo: bool = False) -> Iterator[RelayClient]:
    """The running relay with its page on, or else one that runs here until a signal."""
    from sidelight.relay.signals import interrupt_on_signals, on_signals

    interrupt_on_signals()  # so that a closed terminal leaves no port open for a pairing
    with ExitStack() as stack:
        running = None if demo else find_relay()
        if running and "front_ends" not in running.get("/v1/health"):
            raise UserError("The relay that is running is an older Sidelight. Restart it.")
        if demo:
            from sidelight_sim.demo import demo_relay

            stack.enter_context(demo_relay())
            update_settings({("web", "port"): 0})
        if not load_settings().web.enabled:
            update_settings({("web", "enabled"): True})
        if running:
            yield running
            return
        from sidelight.relay.app import Options, run_relay
        from sidelight.relay.background import in_background

        if not demo:
            stack.enter_context(in_background(partial(run_relay, Options())))
        relay = find_relay()
        assert relay
        yield relay
        stop = threading.Event()
        on_signals(stop.set)
        lasting = "" if demo else " `sidelight service install` keeps a relay running."
        click.echo(f"Serving the page until Ctrl-C.{lasting}", err=True)
        while not stop.wait(0.5):  # Windows delivers no signal during an endless wait
            pass


def _date(at: float) -> str:
    try:
        return f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M}"
    except (OverflowError, OSError, ValueError):  # the file was edited
        return "?"
