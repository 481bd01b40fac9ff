"""The states' marks and the icons, drawn at any size for bake_fonts.py."""

from math import cos, radians, sin

from PIL import Image, ImageDraw

_FINE = 16  # samples across a pixel
Point = tuple[float, float]


class Pen:
    """Draws in a unit square."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.image = Image.new("L", (size * _FINE, size * _FINE))
        self._draw = ImageDraw.Draw(self.image)
        self.weight = max(1.6, size * 0.125) / size

    def dot(self, x: float, y: float, radius: float, ink: int = 255) -> None:
        self._draw.circle(self._at((x, y)), radius * self.image.width, ink)

    def line(self, *points: Point, weight: float = 1.0) -> None:
        width = self.weight * weight
        self._draw.line([self._at(point) for point in points], 255, round(width * self.image.width))
        for point in points:
            self.dot(*point, width / 2)

    def arc(self, x: float, y: float, radius: float, start: int, end: int, weight: float) -> None:
        angles = [radians(degrees) for degrees in range(start, end + 1, 5)]
        self.line(*[(x + radius * cos(a), y + radius * sin(a)) for a in angles], weight=weight)

    def shape(self, *points: Point) -> None:
        self._draw.polygon([self._at(point) for point in points], 255)

    def pixels(self, x: int, y: int, width: int, height: int, ink: int) -> None:
        """On the pixel grid, for details that would otherwise blur away."""
        box = (x * _FINE, y * _FINE, (x + width) * _FINE - 1, (y + height) * _FINE - 1)
        self._draw.rectangle(box, ink)

    def _at(self, point: Point) -> Point:
        return point[0] * self.image.width, point[1] * self.image.width


def needs_you(pen: Pen) -> None:
    corners = (0.5, 0.09), (0.95, 0.89), (0.05, 0.89)
    pen.shape(*corners)
    pen.line(*corners, corners[0], weight=0.7)
    size = pen.size
    width = max(1, round(size / 9))
    width += (size - width) % 2
    dot = max(1, round(size / 9))
    x, top, dot_y = (size - width) // 2, round(size * 0.36), round(size * 0.83) - dot
    pen.pixels(x, top, width, dot_y - top - max(1, round(size / 16)), 0)
    pen.pixels(x, dot_y, width, dot, 0)


def failed(pen: Pen) -> None:
    pen.line((0.19, 0.19), (0.81, 0.81), weight=1.15)
    pen.line((0.81, 0.19), (0.19, 0.81), weight=1.15)


def refused(pen: Pen) -> None:
    pen.arc(0.5, 0.5, 0.39, 0, 360, 0.95)
    pen.line((0.23, 0.77), (0.77, 0.23), weight=0.95)


def working(pen: Pen) -> None:
    pen.arc(0.5, 0.5, 0.37, 0, 270, 1.1)


def done(pen: Pen) -> None:
    pen.line((0.12, 0.55), (0.38, 0.8), (0.88, 0.22), weight=1.15)


def idle(pen: Pen) -> None:
    pen.arc(0.5, 0.5, 0.33, 0, 360, 0.75)


def unknown(pen: Pen) -> None:
    pen.arc(0.5, 0.31, 0.2, 190, 410, 1.0)
    pen.line((0.63, 0.463), (0.5, 0.56), (0.5, 0.62))
    pen.dot(0.5, 0.87, pen.weight * 0.65)


def ended(pen: Pen) -> None:
    pen.dot(0.5, 0.5, 0.19)


def back(pen: Pen) -> None:
    pen.line((0.64, 0.14), (0.28, 0.5), (0.64, 0.86))


def forward(pen: Pen) -> None:
    pen.line((0.36, 0.14), (0.72, 0.5), (0.36, 0.86))


def up(pen: Pen) -> None:
    pen.line((0.18, 0.66), (0.5, 0.34), (0.82, 0.66))


def down(pen: Pen) -> None:
    pen.line((0.18, 0.36), (0.5, 0.68), (0.82, 0.36))


def menu(pen: Pen) -> None:
    side, step = max(2, round(pen.size / 6)), round(pen.size * 0.3)
    start = (pen.size - side) // 2
    for y in (start - step, start, start + step):
        pen.pixels(start, y, side, side, 255)


def wifi(pen: Pen) -> None:
    pen.dot(0.5, 0.8, 0.1)
    pen.arc(0.5, 0.82, 0.33, 225, 315, 0.85)
    pen.arc(0.5, 0.82, 0.6, 225, 315, 0.85)


def bluetooth(pen: Pen) -> None:
    points = (0.27, 0.29), (0.73, 0.71), (0.5, 0.93), (0.5, 0.07), (0.73, 0.29), (0.27, 0.71)
    pen.line(*points, weight=0.7)


MARKS = (
    needs_you, failed, refused, working, done, idle, unknown, ended,
    back, forward, up, down, menu, wifi, bluetooth,
)  # fmt: skip


def mark(index: int, size: int) -> Image.Image:
    pen = Pen(size)
    MARKS[index](pen)
    return pen.image.reduce(_FINE)
