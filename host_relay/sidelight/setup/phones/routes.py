"""Setting up the way by which phones reach this computer."""

import ipaddress
import json
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import click
import psutil

from sidelight.errors import UserError
from sidelight.frontends.web import certificates
from sidelight.frontends.web.browsers import load_browsers
from sidelight.frontends.web.listener import listen_address
from sidelight.paths import expand_home
from sidelight.programs import find_program
from sidelight.settings.schema import WebSettings
from sidelight.settings.store import load_settings, update_settings
from sidelight.setup.phones.pairing import show_qr
from sidelight.setup.terminal import printable

_TAILSCALE_ON_A_MAC = "/Applications/Tailscale.app/Contents/MacOS/Tailscale"
# Interfaces that lead to containers, virtual machines and VPNs, and so to no phone.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "bridge", "utun", "tun", "tailscale")


class Route(NamedTuple):
    """As on the command line. With none chosen, the settings' way stands."""

    http: bool
    tailscale: bool
    private_root: bool
    certificate: Path | None
    key: Path | None
    host: str | None


def open_to_phones(route: Route) -> None:
    before = load_settings().web
    chosen = {
        "off": route.http,
        "tailscale": route.tailscale,
        "private-root": route.private_root,
        "certificate": route.certificate,
    }
    https = next((way for way, is_chosen in chosen.items() if is_chosen), before.https)
    host = None if route.host is None else _checked_host(route.host)
    changes: dict[str, object] = {"phones": True, "https": https}
    if https == "tailscale":
        host = _serve_by_tailscale(before.phone_port)
    elif https == "certificate":
        certificate = route.certificate or (before.certificate and expand_home(before.certificate))
        if not certificate:
            raise UserError("Name the certificate with --certificate.")
        host = _host_in(certificate, host, before.host)
        if route.certificate:
            key = route.key and str(route.key.absolute())
            changes |= {"certificate": str(route.certificate.absolute()), "key": key}
    else:
        host = host or _network_host(before)
    is_new_root = https == "private-root" and not certificates.has_private_root(host)
    if is_new_root:
        certificates.make_private_root(host)
    update_settings({("web", name): value for name, value in {**changes, "host": host}.items()})
    after = load_settings().web
    for phone in load_browsers():
        if phone.is_phone and (is_new_root or phone.origin != after.phone_origin):
            click.echo(f"{phone.name} ({phone.id}) was paired another way, and must pair again.")
    if https == "private-root":
        _hand_over_root(listen_address(after), host)


def _checked_host(typed: str) -> str:
    host = typed.strip().lower().rstrip(".")
    if address := _as_address(host.strip("[]")):
        return str(address)
    if not (host.isascii() and host.replace(".", "").replace("-", "").isalnum()):
        raise UserError("--host must be a host name or an IP address, with no port or scheme.")
    return host


def _as_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _network_host(before: WebSettings) -> str:
    """The one in use, unless it is an address that this computer no longer has."""
    states = psutil.net_if_stats()
    own = [
        (name.lower().startswith(_VIRTUAL), ipaddress.ip_address(entry.address))
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET and name in states and states[name].isup
    ]
    if before.host and before.https != "tailscale":
        address = _as_address(before.host)
        if not address or any(address == ours for _, ours in own):
            return before.host
    usable = [
        str(address)
        for _, address in sorted(own, key=lambda found: found[0])
        if address.is_private and not (address.is_loopback or address.is_link_local)
    ]
    if not usable:
        raise UserError("This computer is on no local network. Give its address with --host.")
    if others := usable[1:]:
        click.echo(f"If the phone cannot reach {usable[0]}, try --host {' or '.join(others)}.")
    return usable[0]


def _host_in(certificate: Path, given: str | None, before: str | None) -> str:
    names = certificates.names_in(certificate)

    def is_covered(host: str) -> bool:
        return host in names or f"*.{host.partition('.')[2]}" in names

    candidates = [given] if given else [before, *(name for name in names if "*" not in name)]
    if found := next((host for host in candidates if host and is_covered(host)), None):
        return found
    raise UserError(f"{certificate} is for {printable(', '.join(names))}. Give one with --host.")


def _serve_by_tailscale(port: int) -> str:
    """Return this computer's name there. A port of our own leaves the user's other sites alone."""
    tailscale = find_program("tailscale") or find_program(_TAILSCALE_ON_A_MAC)
    if not tailscale:
        raise UserError("Tailscale is not installed. --private-root needs nothing else.")
    status = subprocess.run([tailscale, "status", "--json"], capture_output=True, check=False)
    try:
        told = json.loads(status.stdout)
        name = told["BackendState"] == "Running" and str(told["Self"]["DNSName"]).rstrip(".")
    except (ValueError, LookupError, TypeError):
        name = ""
    if not name:
        raise UserError("Tailscale is not connected, or has MagicDNS off. Try `tailscale up`.")
    # It keeps the terminal, since it may ask the user to turn HTTPS on.
    serve = [tailscale, "serve", "--bg", f"--https={port}", f"http://127.0.0.1:{port}"]
    if subprocess.run(serve, check=False).returncode:
        raise UserError("`tailscale serve` failed. Nothing was paired.")
    return name


def _hand_over_root(listen: str, host: str) -> None:
    fingerprint = certificates.root_fingerprint()
    with _serving(certificates.root_path().read_bytes(), listen) as port:
        link = f"http://{f'[{host}]' if ':' in host else host}:{port}/sidelight.crt"
        show_qr(link)
        click.echo(
            f"Unless the phone has it already, install Sidelight's root from {link}\n"
            f"It can vouch only for {host}. Trust it only if its SHA-256 fingerprint is\n"
            f"  {fingerprint[:47]}\n  {fingerprint[48:]}\n"
            "iPhone: install the profile in Settings, then turn it on under General, About,\n"
            "Certificate Trust Settings. Android: in Settings, search for CA certificate.\n"
            "If the browser later warns of the certificate, stop: do not click through."
        )
        click.prompt("Press Enter once it is trusted", default="", show_default=False)


@contextmanager
def _serving(certificate: bytes, address: str) -> Iterator[int]:
    """On plain http, since the phone trusts nothing else yet. Gives the port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "application/x-x509-ca-cert")
            self.send_header("Content-Length", str(len(certificate)))
            self.end_headers()
            self.wfile.write(certificate)

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in address else socket.AF_INET

    with Server((address, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
