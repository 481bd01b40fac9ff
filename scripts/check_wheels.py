"""Check that installing needs no compiler on any supported system: check_wheels.py PYTHON...

Each PYTHON is a version, such as 3.11. Needs uv.
"""

import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
PLATFORMS = [
    f"{processor}-{system}"
    for system in ("apple-darwin", "pc-windows-msvc", "unknown-linux-gnu")
    for processor in ("x86_64", "aarch64")
]
# These build without a compiler: esptool is pure Python, and PyYAML falls back to that.
WHEELS_ONLY = ("--only-binary", ":all:", "--no-binary", "esptool", "--no-binary", "pyyaml")


def problem(platform: str, python: str) -> str | None:
    """An installer takes the newest version even if only an older one has a wheel."""
    command = ["uv", "pip", "compile", "-q", "--no-header", "--no-annotate", str(PROJECT)]
    command += ["--python-platform", platform, "--python-version", python]
    # A release that appears meanwhile, or whose wheels are still arriving, would fail it.
    command += ["--exclude-newer", str(date.today() - timedelta(days=7))]
    try:
        usual, wheels = (
            set(subprocess.check_output([*command, *flags], text=True).split())
            for flags in ((), WHEELS_ONLY)
        )
    except subprocess.CalledProcessError:
        return "cannot be resolved"
    return f"no wheel for {', '.join(sorted(usual - wheels))}" if usual - wheels else None


def main(pythons: list[str]) -> int:
    problems = {
        f"{platform}, Python {python}": problem(platform, python)
        for python in pythons
        for platform in PLATFORMS
    }
    for target, found in problems.items():
        print(f"{target}: {found or 'ok'}")
    return int(any(problems.values()))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
