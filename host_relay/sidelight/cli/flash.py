"""sidelight flash"""

import re
from pathlib import Path
from typing import Any

import click

from sidelight.setup.flashing.flags import DOWNLOAD_SITE, Flags


def _name(ctx: click.Context, option: click.Parameter, name: str | None) -> str | None:
    if name is not None and not re.fullmatch(r"\w[\w -]{0,39}", name):
        raise click.BadParameter("use at most 40 letters, digits, spaces and dashes.")
    return name


@click.command()
@click.option(
    "--display", metavar="NAME", help="Update a display that is set up, over WiFi or any link."
)
@click.option("--port", metavar="SERIAL", help="The board's port. Default: look for it.")
@click.option("--board", metavar="ID", help="Its model, from `sidelight boards`.")
@click.option("--name", metavar="NAME", callback=_name, help="What to call this display.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing; erase and replace what is needed.")
@click.option("--erase", is_flag=True, help="Install MicroPython even if the board has it.")
@click.option("--backup/--no-backup", default=None, help="Save the whole flash before erasing.")
@click.option(
    "--image",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A MicroPython .bin file, in place of the download.",
)
@click.option("--mirror", default=DOWNLOAD_SITE, metavar="URL", help="Where to download it from.")
@click.option(
    "--optimise/--no-optimise",
    default=True,
    help="Inline constants and shorten names, which saves 15 KB of the board's memory.",
)
@click.option("--adjust", is_flag=True, help="Ask the test card's questions again.")
@click.option("--rotation", type=click.Choice([0, 90, 180, 270]), help="Degrees clockwise.")
@click.option("--invert/--no-invert", default=None, help="Whether the LCD needs inverting.")
@click.option(
    "--color-order",
    type=click.Choice(["rgb", "bgr"], case_sensitive=False),
    help="The order of the LCD's colors.",
)
@click.option("--calibrate/--no-calibrate", default=None, help="Calibrate resistive touch.")
def command(display: str | None, **options: Any) -> None:
    """Put Sidelight on a board, or bring it up to date, and remember the display."""
    flags = Flags(**options)
    if display is None:
        from sidelight.setup.flashing.flow import flash

        flash(flags)
        return
    for name, value in options.items():
        if name not in ("yes", "mirror", "optimise") and value != getattr(Flags(), name):
            flag = "--" + name.replace("_", "-")
            raise click.UsageError(f"{flag} needs the cable, so it cannot go with --display.")
    from sidelight.setup.flashing.by_air import update

    update(display, flags.optimise)
