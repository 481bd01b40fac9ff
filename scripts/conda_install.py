"""Install programs from conda-forge without conda: conda_install.py FOLDER PACKAGE..."""

import asyncio
import os
import sys
from pathlib import Path

import rattler

CACHE = Path(__file__).parents[1] / ".cache" / "conda"


async def install(prefix: Path, *specs: str) -> None:
    """The newest versions that match. What is already there is brought up to date."""
    packages = await rattler.solve(
        ["conda-forge"],
        list(specs),
        gateway=rattler.Gateway(cache_dir=CACHE / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, prefix, cache_dir=CACHE / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]).absolute(), *sys.argv[2:]))
    os._exit(0)  # rattler's threads can crash an interpreter that shuts down this soon
