"""Talking to a running relay from another process."""

import json
import socket
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any

from sidelight.api import published
from sidelight.errors import UserError

_TIMEOUT = 20  # seconds; every stream says something more often than this


class RelayGone(UserError):
    """The relay stopped, or does not answer."""


class RelayClient:
    def __init__(self, url: str, token: str, socket_path: str | None) -> None:
        self.url = url
        self.token = token
        self.socket_path = socket_path

    def get(self, path: str, timeout: float = _TIMEOUT) -> Any:
        with self._request(path, timeout=timeout) as response:
            return json.load(response)

    def post(self, path: str, body: object) -> Any:
        with self._request(path, body) as response:
            return json.loads(response.read() or b"null")

    def stream(self, path: str, body: object = None) -> Generator[Any, None, None]:
        """Server-sent events, until the relay stops or the generator is closed."""
        with self._request(path, body) as response:
            for line in response:
                if line.startswith(b"data:"):
                    yield json.loads(line[5:])

    @contextmanager
    def borrow_port(self, port: str) -> Iterator[None]:
        """Have the relay close a serial port. It takes it back even if this process dies."""
        with closing(self.stream("/v1/loans", {"port": port})) as events:
            next(events, None)
            yield

    @contextmanager
    def _request(
        self, path: str, body: object = None, timeout: float = _TIMEOUT
    ) -> Iterator[HTTPResponse]:
        headers = {"Authorization": f"Bearer {self.token}"}
        with closing(HTTPConnection(self.url.removeprefix("http://"), timeout=timeout)) as http:
            try:
                if self.socket_path and sys.platform != "win32":
                    http.sock = socket.socket(socket.AF_UNIX)
                    http.sock.settimeout(timeout)
                    http.sock.connect(self.socket_path.encode(errors="surrogateescape"))
                if body is None:
                    http.request("GET", path, headers=headers)
                else:
                    http.request("POST", path, json.dumps(body), headers)
                with http.getresponse() as response:
                    if response.status >= 400:
                        raise UserError(response.read().decode(errors="replace"))
                    yield response
            except (OSError, HTTPException) as error:
                raise RelayGone(f"The relay does not answer: {error}.") from error


def find_relay() -> RelayClient | None:
    if not published.is_running():
        return None
    try:
        control = json.loads(published.control_file().read_bytes())
    except OSError:  # it is starting or stopping
        return None
    return RelayClient(control["url"], control["token"], control["socket"])


def post_hook(client: str, body: bytes) -> None:
    """Tell the relay of an event, as that client's hook would."""
    hook = json.loads(published.hook_json(client).read_bytes())
    origin, _, path = hook["url"].partition("/v1/")
    RelayClient(origin, hook["token"], hook["socket"]).post(f"/v1/{path}", json.loads(body))
