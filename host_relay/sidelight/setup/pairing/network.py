"""Choosing a WiFi network, and trying it from the board's prompt to learn why it fails."""

import sys
import time
from typing import NamedTuple

import click

from sidelight.errors import UserError
from sidelight.setup.flashing.repl import Repl, literal
from sidelight.setup.terminal import is_attended, nobody_to_ask, printable

JOIN_SECONDS = 15.0
_LONGEST_SSID = 32  # bytes
_PASSWORD_BYTES = range(8, 65)
_MOST_LISTED = 15
# ESP-IDF's kinds of security, and its reasons for a disconnection.
_OPEN, _ENTERPRISE = 0, (5, 10, 14, 15, 16)
_NOT_FOUND, _BAD_PASSWORD, _OTHER_SECURITY = 201, (15, 202, 204), (210, 211)
_GOT_IP, _STILL_TRYING = 1010, (1000, 1001)

_SCAN = """\
import network
wlan = network.WLAN()
wlan.active(False)
wlan.active(True)
print(repr([(each[0], each[4]) for each in sorted(wlan.scan(), key=lambda each: -each[3])]))
"""
# With the port's endless retries, a wrong password would read as "connecting" for ever.
_JOIN = """\
network.hostname({hostname!r})
wlan.config(reconnects=1)
wlan.connect({ssid!r}, {password!r})
"""


class Network(NamedTuple):
    ssid: str
    password: str
    was_seen: bool

    def __repr__(self) -> str:
        return f"Network({self.ssid!r})"


def check_ssid(ssid: str) -> None:
    if not 0 < len(ssid.encode(errors="replace")) <= _LONGEST_SSID or not _is_text(ssid):
        raise UserError(f"A network's name is text of 1 to {_LONGEST_SSID} bytes.")


def choose_network(repl: Repl, named: str | None) -> Network:
    click.echo("Looking for networks")
    seen = {name.decode(errors="replace"): kind for name, kind in literal(repl.run(_SCAN))}
    seen.pop("", None)  # hidden ones
    ssid = named or _ask_which(list(seen)[:_MOST_LISTED])
    alike = [name for name in seen if name.strip().casefold() == ssid.strip().casefold()]
    if ssid not in seen and len(alike) == 1:
        ssid = alike[0]
    check_ssid(ssid)
    if seen.get(ssid) in _ENTERPRISE:
        raise UserError(
            f"{printable(ssid)} asks for a user name, which MicroPython cannot give. Use another "
            "network, or --ble."
        )
    return Network(ssid, "" if seen.get(ssid) == _OPEN else _ask_password(ssid), ssid in seen)


def join(repl: Repl, network: Network, hostname: str) -> str:
    """Return the address that the board was given."""
    click.echo(f"Joining {printable(network.ssid)}")
    repl.run(_JOIN.format(hostname=hostname, ssid=network.ssid, password=network.password))
    # A failure's reason lingers into the next attempt, so only success can end the wait early.
    give_up_at = time.monotonic() + JOIN_SECONDS
    while (status := literal(repl.run("print(wlan.status())"))) != _GOT_IP:
        if time.monotonic() > give_up_at:
            raise UserError(f"{_why_not(network, status)} Nothing was changed.")
        time.sleep(0.25)
    return printable(repl.run('print(wlan.ipconfig("addr4")[0])')).strip()


def _why_not(network: Network, status: int) -> str:
    name = printable(network.ssid)
    if status == _NOT_FOUND and not network.was_seen:
        return (
            f"The display finds no network called {name}. It sees only 2.4 GHz: if the network is "
            "5 GHz only, turn on 2.4 GHz in the router. Otherwise check the name and the range."
        )
    if status in _BAD_PASSWORD:
        return f"{name} refused the password."
    if status in _OTHER_SECURITY:
        lack = "has a kind of security that the board lacks"
        return f"{name} {lack if network.password else 'needs a password'}."
    if status in _STILL_TRYING:
        return f"{name} gave the display no address. Check the router's DHCP and device filter."
    return f"The display cannot stay on {name} (reason {status}). Try it nearer the router."


def _ask_which(names: list[str]) -> str:
    for number, name in enumerate(names, 1):
        click.echo(f"{number:3}  {' '.join(printable(name).split())}")
    click.echo(
        "The display sees 2.4 GHz networks only." if names else "The display sees no network."
    )
    if not is_attended():
        raise nobody_to_ask("--ssid")
    answer: str = click.prompt("Network (its number, or its name)")
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    return answer if answer in names else by_number.get(answer.strip(), answer)


def _ask_password(ssid: str) -> str:
    if is_attended():
        question = f"Password for {printable(ssid)}"
        password: str = click.prompt(question, "", hide_input=True, show_default=False)
    else:
        line = sys.stdin.buffer.readline(1024) if sys.stdin else b""
        password = line.decode("utf-8-sig", "surrogateescape").rstrip("\r\n")
    if password and not (_is_text(password) and len(password.encode()) in _PASSWORD_BYTES):
        raise UserError("A WiFi password is UTF-8 text of 8 to 64 bytes. Nothing was changed.")
    return password


def _is_text(text: str) -> bool:
    return not any(each < " " or "\ud800" <= each <= "\udfff" for each in text)
