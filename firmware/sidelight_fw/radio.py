"""Either radio as a link: anyone may connect, and only who proves the key is heard."""

from sidelight_fw import drop_constructors
from sidelight_fw.connection import Connection
from sidelight_fw.secure import LONGEST_LINE, Cipher
from sidelight_fw.wire import LineReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_PEERS = 2  # a classic ESP32 has three BLE connections, and one must stay free
_PROOF_MS = 10_000  # a computer may take seconds to discover the BLE service
_SILENCE_MS = 4000  # BlueZ keeps up the connection of a relay that has died
_LONGEST_UNSENT = 512
_NEXT_FRAME_MS = 100  # after a frame, when the next is likely
_USB_HELLO_EVERY_MS = 3000  # each holds up the loop while it is written
_STALLED_FACTOR = 10  # how much rarer they are while nothing takes them


class _Peer:
    def __init__(self, stream: "Any", now: int) -> None:
        self.stream = stream
        self.lines = LineReader(LONGEST_LINE)
        self.cipher: Any = None
        self.unsent = b""
        self.deadline = now + _PROOF_MS


class RadioLink:
    """`radio.accept(now)` gives None or a new stream, which acts as a non-blocking socket."""

    def __init__(self, radio: "Any", secret: bytes, usb: "Any") -> None:
        self.name = radio.name
        self.owner: _Peer | None = None
        self._radio, self._secret, self._usb = radio, secret, usb
        self._peers: list[_Peer] = []
        self._heard = b""
        self._expects_more = False

    def wait(self, milliseconds: int) -> None:
        self._usb.wait(2 if self._expects_more else milliseconds)

    def read(self) -> bytes:
        data, self._heard = self._heard, b""
        return data

    def write(self, data: bytes) -> None:
        owner = self.owner
        # What finds no room is as good as lost on the air, and is sent again.
        if owner and len(owner.unsent) < _LONGEST_UNSENT:
            owner.unsent += owner.cipher.seal(data)
            try:
                _flush(owner)
            except OSError:
                owner.deadline = 0

    def serve(self, now: int) -> None:
        peers = self._peers
        self._heard = b""
        stream = self._radio.accept(now)
        if stream:
            if len(peers) == _MOST_PEERS:  # the stranger who has had longest makes way
                self._drop(peers[peers[0] is self.owner])
            peers.append(_Peer(stream, now))
        owner = self.owner
        for peer in peers[:]:
            try:
                self._hear(peer, now)
                _flush(peer)
            except (OSError, ValueError):
                self._drop(peer)
        if owner and owner is not self.owner and owner in peers:
            self._drop(owner)  # the relay has dialled again
        owner = self.owner
        self._expects_more = (
            owner is not None and owner.deadline - now > _SILENCE_MS - _NEXT_FRAME_MS
        )

    def _hear(self, peer: _Peer, now: int) -> None:
        data = peer.stream.read(512)
        for line in peer.lines.feed(data) if data else ():
            if not peer.cipher:
                peer.cipher = cipher = Cipher(self._secret, line)
                peer.unsent = cipher.greeting + cipher.seal(b"\n")
                continue
            try:
                self._heard += peer.cipher.unseal(line)
                self.owner, peer.deadline = peer, now + _SILENCE_MS
            except ValueError:
                if peer is not self.owner:  # whose damaged frame costs only itself
                    raise
        if data == b"" or now >= peer.deadline:
            raise OSError

    def _drop(self, peer: _Peer) -> None:
        self._peers.remove(peer)
        if peer is self.owner:
            self.owner = None
        try:
            peer.stream.close()
        except OSError:
            pass


def _flush(peer: _Peer) -> None:
    if peer.unsent:
        peer.unsent = peer.unsent[peer.stream.write(peer.unsent) or 0 :]


class LinkSwitch:
    """Acts as the Connection on USB while a relay talks there, and else as the one on the radio."""

    def __init__(self, usb: Connection, radio: "Any", secret: bytes, hello: "Any") -> None:
        self._link = RadioLink(radio, secret, usb.link)
        self._current = self._usb = usb
        self._wireless = Connection(self._link, hello)
        drop_constructors(self._link)

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._current, name)

    def poll(self, now: int) -> "list[tuple[str, Any]]":
        usb, wireless, link = self._usb, self._wireless, self._link
        owner = link.owner
        link.serve(now)
        usb.hello_every_ms = _USB_HELLO_EVERY_MS if owner else wireless.hello_every_ms
        if usb.link.is_stalled:
            usb.hello_every_ms *= _STALLED_FACTOR
        messages = usb.poll(now)
        if link.owner is not owner or (usb.connected and wireless.connected):
            wireless.reconnect()
        if usb.connected or not link.owner:
            self._current = usb
            return messages
        self._current = wireless
        return wireless.poll(now)
