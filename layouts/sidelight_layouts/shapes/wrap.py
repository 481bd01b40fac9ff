"""Text broken into lines, by the relay or the board alike."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidelight_layouts.font import Font


def wrap(text: str, font: "Font", room: int, most: int = 1000) -> list[str]:
    """Break at spaces, or inside a word too long for a line. The last line takes what is left."""
    lines: list[str] = []
    while len(lines) < most - 1:
        end = max(1, font.fit(text[:room], room))
        if end >= len(text):
            break
        space = text.rfind(" ", 0, end + 1)
        if space > 0:
            end = space
        lines.append(text[:end])
        text = text[end + (space > 0) :]
    return lines + [text]
