"""Retake docs/images/stream-deck.png: python scripts/stream_deck_picture.py"""

from pathlib import Path

from msgspec.structs import replace
from PIL import Image, ImageDraw

from sidelight.fleet.requests import fingerprint
from sidelight.frontends.streamdeck import faces, screens
from sidelight.frontends.streamdeck.drawing import picture
from sidelight.frontends.streamdeck.protocol import MODELS, Model
from sidelight.frontends.streamdeck.screens.screen import Context, Place, Route
from sidelight_sim.scenes import scene_context

FILE = Path(__file__).parent.parent / "docs" / "images" / "stream-deck.png"
CLASSIC, MINI, PLUS = (MODELS[type] for type in (0, 1, 7))
_RIM = 22


def draw_deck(model: Model, scene: str, route: Route) -> Image.Image:
    """As it is when enrolled, and once each page has been shown. A route may name a project."""
    fleet, style = scene_context(scene, {}, answering=True), faces.key_style(model.pixels)
    sessions = fleet.sessions.values()
    if route.session:
        session = next(it for it in sessions if it.project == route.session)
        request = session.requests[0].id if session.requests else ""
        route = replace(route, session=session.key, request=request)
    requests = [request for session in sessions for request in session.requests]
    offers = {it.id: replace(fleet.offers[it.id], subject=fingerprint(it)) for it in requests}
    keys = [Place(False, y, x, "") for y in range(model.rows) for x in range(model.columns)]
    dials = [Place(True, 0, x, "") for x in range(model.dials)]
    ctx = Context(
        fleet, style, keys, dials, offers, fleet.controls.get, lambda _: True, [], True, True
    )
    shown = {place: key.face for place, key in screens.build(ctx, route).keys.items()}

    side, (wide, tall) = model.pixels, faces.STRIP_SIZE
    gap = side // 4
    step = wide if dials else side + gap
    width = model.columns * step - gap * (not dials) + 2 * _RIM
    height = model.rows * (side + gap) - gap + (gap + tall) * bool(dials) + 2 * _RIM
    image = Image.new("RGBA", (width, height))
    image.paste("#2c2f35", mask=_rounded(image.size, _RIM))
    for place in keys:
        x = _RIM + place.column * step + (wide - side) // 2 * bool(dials)
        face = picture(shown.get(place, style.face()))
        image.paste(face, (x, _RIM + place.row * (side + gap)), _rounded(face.size, side // 10))
    for place in dials:
        face = picture(shown.get(place, faces.strip_style().face()))
        image.paste(face, (_RIM + place.column * wide, height - _RIM - tall))
    return image


def sheet(rows: list[list[Image.Image]]) -> Image.Image:
    widths = [sum(deck.width + _RIM for deck in row) - _RIM for row in rows]
    heights = [max(deck.height for deck in row) for row in rows]
    image, y = Image.new("RGBA", (max(widths), sum(heights) + _RIM * (len(rows) - 1))), 0
    for row, width, height in zip(rows, widths, heights, strict=True):
        x = (image.width - width) // 2
        for deck in row:
            image.paste(deck, (x, y + (height - deck.height) // 2))
            x += deck.width + _RIM
        y += height + _RIM
    return image


def _rounded(size: tuple[int, int], radius: int) -> Image.Image:
    mask = Image.new("L", (4 * size[0], 4 * size[1]))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *mask.size), 4 * radius, 255)
    return mask.reduce(4)


def main() -> None:
    request = Route("request", "shop-api")
    above = [draw_deck(MINI, "design", Route()), draw_deck(CLASSIC, "design", request)]
    sheet([above, [draw_deck(PLUS, "design", Route())]]).save(FILE, optimize=True)


if __name__ == "__main__":
    main()
