"""Finding a display in the settings, and moving it to another name."""

from msgspec.structs import asdict

from sidelight.errors import UserError
from sidelight.settings.schema import DisplaySettings
from sidelight.settings.store import load_settings


def display_with_id(display_id: str) -> tuple[str, DisplaySettings] | tuple[None, None]:
    for name, display in load_settings().displays.items():
        if display.id == display_id:
            return name, display
    return None, None


def display_called(typed: str) -> tuple[str, DisplaySettings]:
    """In any letter case, where that is not ambiguous."""
    displays = load_settings().displays
    alike = [name for name in displays if name.casefold() == typed.strip().casefold()]
    if typed in displays or len(alike) == 1:
        name = typed if typed in displays else alike[0]
        return name, displays[name]
    hint = f"Known: {', '.join(displays)}." if displays else "`sidelight flash` sets one up."
    raise UserError(f"There is no display {typed}. {hint}")


def chosen_fields(display: DisplaySettings) -> dict[str, object]:
    """What its table must hold under a new name: all that differs from the defaults."""
    usual = asdict(DisplaySettings())
    return {key: value for key, value in asdict(display).items() if value != usual[key]}
