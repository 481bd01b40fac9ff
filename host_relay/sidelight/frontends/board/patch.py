"""The difference between two views, which `sidelight_fw.wire.patched` applies."""

import json
from typing import Any

from sidelight.frontends.board.screens.page import View


def difference(old: View, new: View) -> dict[str, Any]:
    patch: dict[str, Any] = {}
    for key, value in new.items():
        if key not in old:
            patch[key] = value
        elif value != old[key]:
            patch |= _shortest_change(key, old[key], value)
    if gone := [key for key in old if key not in new]:
        patch["-"] = gone
    return patch


def _shortest_change(key: str, old: object, new: object) -> dict[str, Any]:
    whole = {key: new}
    lists = (list, tuple)
    if not (isinstance(old, lists) and isinstance(new, lists) and len(old) == len(new)):
        return whole
    elements = {f"{key}.{index}": item for index, item in enumerate(new) if item != old[index]}
    return min(elements, whole, key=lambda change: len(json.dumps(change, separators=(",", ":"))))
