"""sidelight pair"""

import click


@click.command()
@click.option("--wifi", is_flag=True, help="Pair for WiFi, which must have 2.4 GHz.")
@click.option("--ble", is_flag=True, help="Pair for Bluetooth Low Energy.")
@click.option("--forget", is_flag=True, help="Revoke the key, and erase the network's password.")
@click.option("--ssid", metavar="NAME", help="The WiFi network. Default: choose from a list.")
@click.option("--address", metavar="HOST[:PORT]", help="Always dial the display here, over WiFi.")
@click.option("--display", metavar="NAME", help="With --forget: a display that is not plugged in.")
@click.option("--port", metavar="SERIAL", help="The display's port. Default: look for it.")
@click.option("--yes", "-y", is_flag=True, help="Take the remembered display without asking.")
def command(
    wifi: bool,
    ble: bool,
    forget: bool,
    ssid: str | None,
    address: str | None,
    display: str | None,
    port: str | None,
    yes: bool,
) -> None:
    """Let the display that is plugged in connect over WiFi or Bluetooth.

    The WiFi password is asked for, or read from standard input in a script. It is stored only on
    the display.
    """
    if wifi + ble + forget != 1:
        raise click.UsageError("Give one of --wifi, --ble and --forget.")
    if not wifi and (ssid is not None or address is not None):
        raise click.UsageError("--ssid and --address go with --wifi.")
    if display is not None and (port or not forget):
        raise click.UsageError("--display goes with --forget, in place of --port.")

    from sidelight.links.wifi_link import split_address
    from sidelight.setup.pairing import flow, network

    if ssid is not None:
        network.check_ssid(ssid)
    if address is not None:
        try:
            split_address(address)
        except ValueError:
            raise click.UsageError("--address must be HOST or HOST:PORT.") from None
    if display is not None:
        flow.forget_by_name(display)
    elif forget:
        flow.forget_plugged_in(port, yes)
    else:
        flow.pair("wifi" if wifi else "ble", port, yes, ssid, address)
