"""How a panel is bonded to its controller, and how the user holds it."""

from dataclasses import dataclass

from PIL import Image

from sidelight_sim.chips.base import Point, Size

_TURNS = {
    1: Image.Transpose.ROTATE_90,
    2: Image.Transpose.ROTATE_180,
    3: Image.Transpose.ROTATE_270,
}


@dataclass(frozen=True)
class Panel:
    """The rectangle of the controller's memory that can be seen, at rotation 0."""

    width: int
    height: int
    left: int = 0
    top: int = 0
    mirrored: bool = False  # the last column of memory is on the left
    flipped: bool = False  # the last row of memory is at the top
    bgr: bool = False
    inverted: bool = False

    @property
    def size(self) -> Size:
        return self.width, self.height

    def view_of(self, memory: Image.Image) -> Image.Image:
        seen = memory.crop((self.left, self.top, self.left + self.width, self.top + self.height))
        return mirror(seen, self.mirrored, self.flipped)


def mirror(image: Image.Image, columns: bool, rows: bool) -> Image.Image:
    if columns:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if rows else image


def as_held(image: Image.Image, rotation: int) -> Image.Image:
    return image.transpose(_TURNS[rotation]) if rotation else image


def on_panel(point: Point, size: Size, rotation: int) -> Point:
    """Where a point that the user sees lies on a panel of this size at rotation 0."""
    x, y = point
    right, bottom = size[0] - 1, size[1] - 1
    x, y = [(x, y), (right - y, x), (right - x, bottom - y), (y, bottom - x)][rotation]
    return min(max(x, 0), right), min(max(y, 0), bottom)
