"""The shape of settings.toml. Every key has a default, so an empty file is valid."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

VERSION = 1

_TIME = r"([01]?\d|2[0-3]):[0-5]\d"

# A description finishes the sentence "It must be ...".
Price = Annotated[float, Meta(ge=0, le=1_000_000)]
Hours = Annotated[str, Meta(pattern=rf"^{_TIME}-{_TIME}$", description='like "22:00-07:30"')]
# Each package in `sources` is a client. That layer is above this one, so it is not imported.
_CLIENTS = sorted(
    path.parent.name for path in Path(__file__).parents[1].glob("sources/*/__init__.py")
)
ClientName = Annotated[
    str,
    Meta(
        pattern=f"^({'|'.join(_CLIENTS)})$",
        description=f"{', '.join(_CLIENTS[:-1])} or {_CLIENTS[-1]}",
    ),
]
# Not relative, since the relay and each command have their own working directory.
Folders = Annotated[
    list[Annotated[str, Meta(pattern=r"^([~/\\]|[A-Za-z]:)[^\x00]*\Z")]],
    Meta(description='a list of whole paths, like ["~/.claude"]'),
]
SavedTexts = Annotated[
    list[Annotated[str, Meta(pattern=r"\A\s*\S[^\x00-\x08\x0b-\x1f\x7f-\x9f]*\Z")]],
    Meta(max_length=20, description='a list of up to 20 texts, like ["Go on", "Commit"]'),
]
WebAddress = Annotated[
    str, Meta(pattern=r"(?i)^https?://[^\s/]+\S*\Z", description='like "https://host/path"')
]
Host = Annotated[
    str, Meta(pattern=r"^[A-Za-z0-9.:-]{1,253}\Z", description="a host name or an IP address")
]
WholePath = Annotated[
    str, Meta(pattern=r"^([~/\\]|[A-Za-z]:)[^\x00]*\Z", description="a whole path")
]
MachineName = Annotated[
    str,
    Meta(pattern=r"^\w[\w.-]{0,39}\Z", description="up to 40 letters, digits, dots and dashes"),
]


class DisplaySettings(Struct, kw_only=True):
    """One display. None leaves a choice to its board."""

    id: str | None = None  # from its hello
    board: str | None = None
    port: str | None = None  # named by the user
    usb_id: str | None = None  # "1a86:7523"
    usb_serial: str | None = None
    usb_location: str | None = None
    rotation: Literal[0, 90, 180, 270] | None = None
    theme: Literal["dark", "light"] | None = None
    brightness: Annotated[int, Meta(ge=1, le=100)] = 80
    projects: list[str] = field(default_factory=list)  # empty shows all
    invert: bool | None = None
    color_order: Literal["rgb", "bgr"] | None = None
    full_refresh_only: bool = False
    radio: Literal["wifi", "ble"] | None = None
    address: str | None = None
    enrolment: str | None = None  # digest of the secret that lets it answer

    @property
    def has_link(self) -> bool:
        """Whether the relay can go and find it. A simulator's table has only choices."""
        return bool(self.port or self.usb_id or self.radio)


class NoticeSettings(Struct, kw_only=True):
    mode: Literal["batch-and-errors", "every-agent", "errors", "off"] = "batch-and-errors"
    sound: bool = True
    quiet_hours: Hours | None = None  # local time
    remind_seconds: Annotated[int, Meta(ge=10, le=86400)] | None = None  # of a waiting request
    desktop: bool = False
    command: list[str] = field(default_factory=list)  # a program and its arguments
    ntfy: WebAddress | None = None  # of a topic
    push: Literal["requests", "all"] = "requests"
    push_after_seconds: Annotated[int, Meta(ge=0, le=3600)] = 30

    @property
    def has_receivers(self) -> bool:
        return bool(self.desktop or self.command or self.ntfy)


class ClientSettings(Struct, kw_only=True):
    dirs: Folders = field(default_factory=list)  # empty means the client's default


class ModelPrice(Struct, kw_only=True):
    """US dollars per million tokens."""

    input: Price
    output: Price
    cache_read: Price | None = None
    cache_write: Price | None = None
    cache_write_1h: Price | None = None


class HistorySettings(Struct, kw_only=True):
    enabled: bool = True
    judge_url: str | None = None  # of a chat-completions server
    judge_model: str | None = None


class WebSettings(Struct, kw_only=True):
    enabled: bool = False
    port: Annotated[int, Meta(ge=0, le=65535)] = 7477  # on loopback; 0 picks a free one
    phones: bool = False  # the second listener
    phone_port: Annotated[int, Meta(ge=1, le=65535)] = 7478
    listen: Host = "0.0.0.0"
    host: Host | None = None  # by which phones reach this computer
    https: Literal["off", "tailscale", "certificate", "private-root"] = "off"
    certificate: WholePath | None = None
    key: WholePath | None = None
    privacy_on_http: bool = True

    @property
    def phone_origin(self) -> str | None:
        """As a browser writes it. None while phones cannot connect."""
        if not (self.enabled and self.phones and self.host):
            return None
        scheme, usual_port = ("http", 80) if self.https == "off" else ("https", 443)
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.phone_port == usual_port else f":{self.phone_port}"
        return f"{scheme}://{host.lower()}{port}"


class RemoteSettings(Struct, kw_only=True):
    command: list[str] = field(default_factory=list)
    wsl: str | None = None  # a distribution, in place of the command
    count_usage: bool = True  # false where it shares the clients' files with this machine


class Settings(Struct, kw_only=True):
    version: int = VERSION
    approvals: bool = False
    approval_wait_seconds: Annotated[int, Meta(ge=1, le=600)] = 20
    away: bool = False
    away_wait_seconds: Annotated[int, Meta(ge=1, le=1800)] = 300
    prompts: SavedTexts = field(default_factory=lambda: ["Go on", "Commit", "Review"])
    deny_reasons: SavedTexts = field(default_factory=lambda: ["Try another way", "Explain first"])
    privacy: bool = False
    follow_subagents: bool = False
    notices: NoticeSettings = field(default_factory=NoticeSettings)
    history: HistorySettings = field(default_factory=HistorySettings)
    web: WebSettings = field(default_factory=WebSettings)
    clients: dict[ClientName, ClientSettings] = field(default_factory=dict)
    prices: dict[str, ModelPrice] = field(default_factory=dict)
    displays: dict[str, DisplaySettings] = field(default_factory=dict)
    remotes: dict[MachineName, RemoteSettings] = field(default_factory=dict)

    @property
    def has_displays(self) -> bool:
        return any(display.has_link for display in self.displays.values())

    def display_name(self, id: str) -> str | None:
        return next((name for name, display in self.displays.items() if display.id == id), None)
