"""Text that a decision rests on. Nothing is dropped or tidied: what would not show is escaped."""

import unicodedata
from functools import cache
from typing import Any

# "‹" and "›" in the text are themselves escaped, so that no escape can be faked. So are "¶" and
# a leading "…", with which a front end may mark where lines end and go on.
_NAMES = {"\t": "› ", "\r": "‹CR›", "\n": "‹LF›", "\x1b": "‹ESC›", " ": "‹space›"}
# Greek and Cyrillic letters that are drawn as Latin ones are.
_TWINS = "аеорсухіјѕһԁԛԝӏАВЕКМНОРСТХУІЈЅοιναρυκΑΒΕΖΗΙΚΜΝΟΡΤΥΧ"


def visible(line: str, is_code: bool = False) -> str:
    """With an escape for whatever would not show, or would pass for something else."""
    if line.isascii() and line.isprintable() and not line.endswith(" "):
        return line
    return str(_hidden(is_code).sub(lambda found: "".join(map(escape, found[0])), line))


def escape(character: str) -> str:
    return _NAMES.get(character) or f"‹U+{ord(character):04X}›"


def other_scripts(text: str) -> list[str]:
    """What escaped text holds beyond ASCII, such as "Cyrillic". These may have look-alikes."""
    characters = {character for character in text if not character.isascii()} - set("‹›")
    names = {
        unicodedata.name(it, "other").split()[0] if it.isalpha() else "symbols" for it in characters
    }
    return sorted(name if name in ("CJK", "symbols") else name.title() for name in names)


@cache
def _hidden(is_code: bool) -> Any:
    import regex  # slow to import

    unseen = r"(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\p{Inherited}\u2800‹›¶]| \Z|^…"
    foreign = r"[\p{Greek}\p{Cyrillic}]"
    like_ascii = (
        r"[‘’“”–—−‐‑‒―′″´¸⁄∕∖∗∣∶∼ǀǃ׃ıȷ\u02b9-\u02ff]"
        r"|[\p{Decomposition_Type=Wide}\p{Decomposition_Type=Font}\p{Decomposition_Type=Small}]"
        rf"|(?<=[A-Za-z]){foreign}|{foreign}(?=[A-Za-z])"
        rf"|(?<!\p{{L}})[{_TWINS}]+(?!\p{{L}})"
    )
    return regex.compile(unseen + f"|{like_ascii}" * is_code)
