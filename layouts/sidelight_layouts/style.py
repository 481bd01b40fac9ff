"""The type and spacing that suit a panel, whichever way up. A board drops this once it is read."""

# ruff: noqa: SIM905 (MicroPython would keep each short string for ever)


def font_names(width: int, height: int, dpi: int, kind: str) -> list[str]:
    """The small, body, label, strong, title, huge and mono faces."""
    if kind == "matrix":
        return []
    large = is_large(width, height, dpi, kind)
    if kind == "epaper":
        if large:
            return "ink16 ink19 inkbold19 inkbold24 inkbold28 inkbold42 inkmono18".split()
        return "ink10 ink11 inkbold11 inkbold12 inkbold15 inkbold24 inkmono12".split()
    if large:
        return "sans15 sans17 bold16 bold22 bold28 bold36 mono17".split()
    return "sans12 sans13 bold13 bold16 bold22 bold28 mono13".split()


def spacing(large: bool, one_bit: bool) -> tuple[int, int, int, int, int]:
    """Around the panel, between cards, inside a card; a card's corners; lines."""
    if one_bit:
        return (16, 8, 14, 10, 2) if large else (1, 2, 4, 3, 1)
    return (6, 4, 11, 8, 2) if large else (4, 3, 8, 6, 2)


def is_large(width: int, height: int, dpi: int, kind: str) -> bool:
    short = min(width, height)
    if kind == "epaper":
        return short >= 400
    return short >= 300 or (dpi >= 190 and short >= 220 and max(width, height) >= 400)
