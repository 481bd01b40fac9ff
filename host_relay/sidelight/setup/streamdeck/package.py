"""The plugin's files: its scripts, and the manifest, pictures and layouts that are made for it."""

import io
import json
import re
import uuid
import zipfile
from base64 import b32hexencode
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from PIL import Image, ImageDraw

from sidelight.frontends.streamdeck import faces
from sidelight.frontends.streamdeck.drawing import picture, png
from sidelight.frontends.streamdeck.protocol import MODELS, STRIP_ITEM, Model
from sidelight.setup.streamdeck import FOLDER, UUID
from sidelight.setup.streamdeck.scripts import script_files

KEY, DIAL = f"{UUID}.key", f"{UUID}.dial"
_NAMES = {KEY: "Agent key", DIAL: "Limits dial"}
_LAID_OUT = {type: model for type, model in MODELS.items() if model.columns}


def plugin_files() -> dict[str, bytes]:
    """By their names in its folder. The manifest is last, as it makes the folder a plugin."""
    strip = {"key": STRIP_ITEM, "type": "pixmap", "rect": [0, 0, *faces.STRIP_SIZE]}
    return {
        **script_files(),
        **{f"images/{name}.png": png(image) for name, image in _images().items()},
        **{f"{it.profile}.streamDeckProfile": _profile(it) for it in _LAID_OUT.values()},
        "strip.json": _json({"id": f"{UUID}.strip", "items": [strip]}),
        "manifest.json": _json(_manifest()),
    }


def pack(path: Path) -> None:
    path.write_bytes(_zip({f"{FOLDER}/{name}": data for name, data in plugin_files().items()}))


def _manifest() -> dict[str, object]:
    def action(id: str, controller: str, tooltip: str) -> dict[str, object]:
        return {
            "UUID": id,
            "Name": _NAMES[id],
            "Tooltip": tooltip,
            "Icon": "images/action",
            "Controllers": [controller],
            "States": [{"Image": "images/key", "ShowTitle": False}],
            "UserTitleEnabled": False,  # a title would lie over a request's text
            "SupportedInMultiActions": False,
        }

    triggers = {"Rotate": "Turn the page", "Push": "Limits, or the next page"}
    return {
        "UUID": UUID,
        "Name": "Sidelight",
        "Author": "Sidelight",
        "Description": "Shows which of your coding agents needs you, and takes you there.",
        "Version": ".".join([*re.findall(r"\d+", version("sidelight")), *"000"][:3]) + ".0",
        "Icon": "images/plugin",
        "Category": "Sidelight",
        "CategoryIcon": "images/category",
        "CodePath": "plugin.js",
        "SDKVersion": 2,
        "Software": {"MinimumVersion": "6.6"},
        "Nodejs": {"Version": "20"},
        "OS": [
            {"Platform": "mac", "MinimumVersion": "12"},
            {"Platform": "windows", "MinimumVersion": "10"},
        ],
        "Actions": [
            action(KEY, "Keypad", "Place several. Each shows a session."),
            action(DIAL, "Encoder", "Shows limits and cost, and pages through a request.")
            | {"Encoder": {"layout": "strip.json", "TriggerDescription": triggers}},
        ],
        "Profiles": [
            {"Name": model.profile, "DeviceType": type, "Readonly": False}
            for type, model in _LAID_OUT.items()
        ],
    }


def _images() -> dict[str, Image.Image]:
    key, strip = faces.key_style(120), faces.strip_style()
    off = "Relay is off", "unknown"
    images = {
        "off": picture(faces.button(key, *off, "run sidelight")),
        "dark": picture(key.face()),
        "strip-off": picture(faces.button(strip, *off, "run sidelight", "background")),
        "strip-dark": picture(strip.face()),
    }
    for name, size, ink, fill in (
        ("plugin", 256, faces.COLORS["alert"], faces.COLORS["background"]),
        ("key", 72, faces.COLORS["track"], faces.COLORS["background"]),
        ("category", 28, "#ffffff", "#ffffff00"),
        ("action", 20, "#ffffff", "#ffffff00"),
    ):
        images |= {name: _icon(size, ink, fill), f"{name}@2x": _icon(2 * size, ink, fill)}
    return images


def _icon(size: int, ink: str, fill: str) -> Image.Image:
    """A list whose first row is lit."""
    unit = 48
    image = Image.new("RGBA", (20 * unit, 20 * unit), fill)
    for top, bottom, right in ((3, 9, 17), (11, 13, 17), (15, 17, 12)):
        box = 3 * unit, top * unit, right * unit, bottom * unit
        ImageDraw.Draw(image).rounded_rectangle(box, unit, ink)
    return image.resize((size, size), Image.Resampling.BOX)


def _profile(model: Model) -> bytes:
    """Every key and dial is ours. The form is that of a profile exported from the app."""

    def id(name: str) -> uuid.UUID:
        return uuid.UUID(
            bytes=uuid.uuid5(uuid.NAMESPACE_DNS, f"{name}.{model.name}.{UUID}").bytes, version=4
        )

    def controller(type: str, action: str, columns: int, rows: int) -> dict[str, object]:
        places = [f"{column},{row}" for column in range(columns) for row in range(rows)]
        placed = {"Name": _NAMES[action], "UUID": action, "LinkedTitle": True, "Settings": {}}
        placed |= {"State": 0, "States": [{"ShowTitle": False}]}
        actions = {at: {"ActionID": str(id(type + at)), **placed} for at in places}
        return {"Type": type, "Actions": actions}

    def page(name: str, rows: int) -> dict[str, bytes]:
        controllers = [controller("Keypad", KEY, model.columns, rows)]
        controllers += [controller("Encoder", DIAL, model.dials, min(1, rows))] * bool(model.dials)
        content = _json({"Controllers": controllers, "Icon": "", "Name": ""})
        return {f"{root}/Profiles/{page_folder(id(name))}/manifest.json": content}

    root, shown = f"{str(id('profile')).upper()}.sdProfile", str(id("page"))
    manifest = {
        "Version": "2.0",
        "Name": "Sidelight",
        "Device": {"Model": model.product, "UUID": ""},
        "Pages": {"Current": shown, "Default": str(id("default")), "Pages": [shown]},
    }
    pages = page("page", model.rows) | page("default", 0)
    return _zip({f"{root}/manifest.json": _json(manifest), **pages})


def page_folder(id: uuid.UUID) -> str:
    """The app's base 32, which has no U."""
    return b32hexencode(id.bytes).decode().rstrip("=").translate(str.maketrans("UV", "VW")) + "Z"


def _json(value: object) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"


def _zip(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # undated, so that the same files give the same bytes
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
