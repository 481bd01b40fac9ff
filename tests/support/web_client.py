"""A page's calls without a browser, so that a test can get any part of them wrong."""

import base64
import json
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from socket import SHUT_RDWR
from typing import NamedTuple
from urllib.parse import urlsplit

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from sidelight.api.client import find_relay
from sidelight.control.enrolment import enrol
from sidelight.control.gate import GUARD_SECONDS
from sidelight.frontends.web.browsers import KIND, add_browser, new_browser
from sidelight.frontends.web.certificates import root_path
from tests.support.relay import until

REQUEST = {"screen": "request"}


class Reply(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        assert self.status == 200, self.text
        return json.loads(self.text)


class Client:
    def __init__(self, origin, token=""):
        self.origin = origin
        self.token = token
        self._key = ec.generate_private_key(ec.SECP256R1())

    @property
    def public_key(self):
        form = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        return base64.b64encode(self._key.public_key().public_bytes(*form)).decode()

    def paired(self, enrolled=True):
        """Write what `sidelight web pair` would."""
        browser, self.token = new_browser("Chrome Android", self.origin, self.public_key)
        self.id = browser.id
        add_browser(browser)
        if enrolled:
            enrol(KIND, browser.id, browser.name, browser.key)
        find_relay().post("/v1/web/reload", {})
        return self

    def headers(self, path, body):
        signature = self._key.sign(path.encode() + b"\n" + body, ec.ECDSA(hashes.SHA256()))
        r, s = utils.decode_dss_signature(signature)
        return {
            "Origin": self.origin,
            "Authorization": f"Bearer {self.token}",
            "Signature": base64.b64encode(r.to_bytes(32) + s.to_bytes(32)).decode(),
        }

    def connect(self):
        address = urlsplit(self.origin)
        if address.scheme == "http":
            return HTTPConnection("127.0.0.1", address.port, timeout=60)
        context = ssl.create_default_context(cafile=root_path())
        return HTTPSConnection(address.hostname, address.port, timeout=60, context=context)

    def send(self, http, method, path, body=None, headers=None):
        """A header that is None is left out."""
        headers = {"Host": urlsplit(self.origin).netloc, **(headers or {})}
        http.request(method, path, body, {k: v for k, v in headers.items() if v is not None})
        return http.getresponse()

    def request(self, *arguments, **options):
        http = self.connect()
        try:
            response = self.send(http, *arguments, **options)
            text = response.read().decode(errors="replace")
            return Reply(response.status, dict(response.headers), text)
        finally:
            http.close()

    def call(self, name, body=None, **headers):
        path = f"/api/{name}"
        data = body if isinstance(body, bytes) else json.dumps(body or {}).encode()
        return self.request("POST", path, data, self.headers(path, data) | headers)

    @contextmanager
    def tab(self, link=REQUEST, **headers):
        http, body = self.connect(), json.dumps({"slots": {"main": {"link": link}}}).encode()
        headers = self.headers("/api/stream", body) | headers
        response = self.send(http, "POST", "/api/stream", body, headers)
        assert response.status == 200, response.read()
        tab = Tab(self, response)
        try:
            until(lambda: tab.status)
            yield tab
        finally:
            with suppress(OSError):
                http.sock.shutdown(SHUT_RDWR)
            tab.reading.join()
            http.close()


class Tab:
    def __init__(self, client, response):
        self.client = client
        self.headers = dict(response.headers)
        self.events = []
        self.id = self.status = self.view = None
        self.turn = self._view_turn = 0
        self.reading = threading.Thread(target=self._read, args=(response,))
        self.reading.start()

    def _read(self, response):
        with suppress(OSError, HTTPException):
            for line in response:
                if line.startswith(b"data: "):
                    self.events.append(event := json.loads(line[6:]))
                    self.id = event.get("stream", self.id)
                    if "views" in event:
                        self.view = self._with_rows(event["views"]["main"])
                        self._view_turn = event["turn"]
                    self.status = event.get("status", self.status)

    def _with_rows(self, view):
        if not (rows := view["screen"].get("rows")):
            return view
        whole = [self.view["screen"]["rows"][it] if isinstance(it, int) else it for it in rows]
        return view | {"screen": view["screen"] | {"rows": whole}}

    def watch(self, link, **part):
        self.turn += 1
        wanted = {"stream": self.id, "turn": self.turn, "slots": {"main": {"link": link, **part}}}
        assert self.client.call("watch", wanted).status == 200
        until(lambda: self._view_turn == self.turn)
        return self.view

    def offered(self):
        return until(lambda: self.view["offer"])

    def show(self, subject, **part):
        """Return the ticket, once the guard time has passed."""
        shown = {"stream": self.id, "parts": [{"subject": subject, **part}]}
        ticket = self.client.call("shown", shown).json["ticket"]
        time.sleep(GUARD_SECONDS + 0.05)
        return ticket

    def answer(self, verdict="allow", **part):
        """The body of a press that answers the request in view."""
        subject, screen = self.offered()["subject"], self.view["screen"]
        act = {"type": "answer", "session": screen["session"], "request": screen["id"]}
        act |= {"verdict": verdict, "subject": subject}
        return {"stream": self.id, "ticket": self.show(subject, **part), "act": act}
