"""The page's files. They hold nothing of the fleet, so anyone may fetch them."""

import asyncio
import gzip
import hashlib
from functools import lru_cache
from pathlib import Path, PurePath

from aiohttp import web

from sidelight.content.states import LOOKS, PALETTE

STATIC = Path(__file__).with_name("static")
ROUTE = r"/{name:([\w-]+/)*[\w-]+\.[a-z]+|}"  # no dots in folders, so no way out of STATIC
# Not `mimetypes`, which asks Windows's registry and is often told that a script is plain text.
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".webmanifest": "application/manifest+json",
}


async def serve_asset(request: web.Request) -> web.Response:
    name = request.match_info["name"] or "index.html"
    try:
        kind = _TYPES[PurePath(name).suffix]
        plain, zipped, tag = await asyncio.to_thread(_load, name)
    except (KeyError, OSError):
        raise web.HTTPNotFound from None
    headers = {"ETag": tag, "Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
    if request.headers.get("If-None-Match") == tag:
        return web.Response(status=304, headers=headers)
    headers["Content-Type"] = kind
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return web.Response(body=zipped, headers=headers | {"Content-Encoding": "gzip"})
    return web.Response(body=plain, headers=headers)


def _load(name: str) -> tuple[bytes, bytes, str]:
    if name == "theme.css":
        return _packed(_theme().encode())
    path = STATIC / name
    if not path.is_file():  # on Windows, "con.js" would be the console
        raise FileNotFoundError(name)
    return _packed(path.read_bytes())


@lru_cache(maxsize=128)
def _packed(content: bytes) -> tuple[bytes, bytes, str]:
    return content, gzip.compress(content), f'W/"{hashlib.sha256(content).hexdigest()[:16]}"'


def _theme() -> str:
    """The colours of every front end, as variables."""
    colours = PALETTE | {state: (look.dark, look.light) for state, look in LOOKS.items()}
    dark, light = (
        f"color-scheme:{scheme};"
        + "".join(f"--{name.replace('_', '-')}:{pair[side]};" for name, pair in colours.items())
        for side, scheme in enumerate(("dark", "light"))
    )
    return (
        f":root{{{dark}}}\n:root[data-theme=light]{{{light}}}\n"
        f"@media (prefers-color-scheme:light){{:root:not([data-theme=dark]){{{light}}}}}\n"
    )
