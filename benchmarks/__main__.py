"""Run the benchmarks, or those named, and print their figures as a Markdown table.

Needs macOS or Linux, a quiet machine, and 1.2 GB of temporary space. Exits with 1 if a target is
missed or a benchmark fails.
"""

import multiprocessing
import os
import pkgutil
import platform
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import click
import psutil

from benchmarks.rigs.scratch import run_benchmark
from benchmarks.rows import HEADING

NAMES = [
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if not module.ispkg and module.name not in ("__main__", "rows")
]


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--quick", is_flag=True, help="Small inputs and few rounds, only to see them run.")
def main(names: tuple[str, ...], quick: bool) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    click.echo(f"{_machine()}{' Quick run: not for quoting.' if quick else ''}\n\n{HEADING}")
    missed = False
    for name in names or NAMES:
        began = time.monotonic()
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            rows = process.submit(run_benchmark, name, quick).result()
        for row in rows:
            click.echo(row.markdown())
            missed |= row.met is False
        if not sys.stdout.isatty():
            click.echo(f"{name} took {time.monotonic() - began:.0f} s", err=True)
    sys.exit(missed)


def _machine() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(each.partition(": ")[2] for each in lines if each.startswith("model name"))
    return (
        f"{processor}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB, "
        f"{platform.system()}, Python {platform.python_version()}. "
        f"Load at the start: {psutil.getloadavg()[0]:.1f}."
    )


if __name__ == "__main__":
    main()
