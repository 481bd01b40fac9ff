"""Which of this computer's fonts has a character."""

import os
from collections.abc import Iterable
from pathlib import Path

from fontTools.ttLib import TTFont

# Plain sans-serif families, best first, by how their files' names start.
_PREFERRED = (
    "inter-", "sfns.", "segoeui", "notosans-", "dejavusans", "helvetica", "arial", "liberationsans",
    "notosanscjk", "notosanssc", "sourcehansans", "pingfang", "hiragino", "msyh", "yugoth",
    "malgun", "applesdgothic", "wqy", "seguisym", "apple symbols", "seguiemj", "notoemoji",
    "notocoloremoji", "apple color emoji", "notosans",
)  # fmt: skip
_UNWANTED = ("italic", "oblique", "thin", "light", "black", "extra", "condensed", "mono", "semi")
_PLACEHOLDERS = "lastresort"  # has every character, each as a picture of its block
_MOST_FILES = 400


def font_folders() -> list[Path]:
    home, env = Path.home(), os.environ
    return [
        Path(env.get("WINDIR", "C:/Windows"), "Fonts"),
        Path(env.get("LOCALAPPDATA", home), "Microsoft/Windows/Fonts"),
        Path("/System/Library/Fonts"),
        Path("/Library/Fonts"),
        home / "Library/Fonts",
        Path("/usr/share/fonts"),
        Path("/usr/local/share/fonts"),
        Path("/run/current-system/sw/share/X11/fonts"),
        Path(env.get("XDG_DATA_HOME", home / ".local/share"), "fonts"),
        home / ".fonts",
    ]


class HostFonts:
    """Opens a font only when all that are preferred to it lack a character."""

    def __init__(self, folders: Iterable[Path]) -> None:
        paths = [
            path
            for folder in folders
            for path in folder.rglob("*.[otOT][tT][fcFC]")
            if _PLACEHOLDERS not in path.name.lower()
        ]
        self._ranked = {
            bold: sorted(paths, key=lambda path: _rank(path, bold))[:_MOST_FILES]
            for bold in (False, True)
        }
        self._coverage: dict[Path, bytes] = {}  # a bit a character; sets would take megabytes

    def having(self, code: int, bold: bool) -> Iterable[Path]:
        for path in self._ranked[bold]:
            if path not in self._coverage:
                self._coverage[path] = _coverage(path)
            if int.from_bytes(self._coverage[path][code // 8 : code // 8 + 1]) >> code % 8 & 1:
                yield path


def _rank(path: Path, bold: bool) -> tuple[object, ...]:
    name = path.name.lower()
    family = next((i for i, start in enumerate(_PREFERRED) if name.startswith(start)), 99)
    is_bold = "bold" in name or path.stem.lower().endswith(("bd", "uib"))
    unwanted = any(word in name for word in _UNWANTED)
    return unwanted, family, is_bold != bold, "medium" not in name, len(name), name


def _coverage(path: Path) -> bytes:
    try:
        with TTFont(path, fontNumber=0, lazy=True) as font:
            font.setGlyphOrder([".notdef"])  # the real names would take a CJK font 30 MB to read
            mapping = font.getBestCmap() or {}
            codes = list(mapping)
            mapping.clear()  # or it lingers until the next full collection
    except Exception:  # fontTools fails in many ways on a damaged or unusual file
        return b""
    bits = bytearray(max(codes, default=0) // 8 + 1)
    for code in codes:
        bits[code // 8] |= 1 << code % 8
    return bytes(bits)
