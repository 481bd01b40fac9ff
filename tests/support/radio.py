"""Reading a radio link with its key, and a computer that remembers a paired display."""

from contextlib import suppress

from sidelight.links.pairings import save_key
from sidelight.links.secure_link import LONGEST_LINE, directions
from sidelight.settings.store import update_settings
from sidelight_fw.wire import LineReader


def remember(name, pairing, board):
    save_key(pairing)
    fields = {"id": pairing.id, "board": board.id, "radio": pairing.radio}
    fields["address"] = pairing.address
    update_settings({("displays", name, key): value for key, value in fields.items()})


class Keyholder:
    """Hears the air, and passes on what the frames of each connection hold."""

    def __init__(self, key, listener):
        self._key, self._listener = bytes.fromhex(key), listener
        self._readers, self._greetings, self._directions = {}, {}, {}

    def __call__(self, data, from_board, connection):
        end = (connection, from_board)
        for line in self._readers.setdefault(end, LineReader(LONGEST_LINE)).feed(data):
            with suppress(ValueError, KeyError):  # a stranger's
                if end in self._greetings:
                    plain = self._directions[connection][from_board].unseal(line)
                    self._listener(plain, from_board)
                    continue
                self._greetings[end] = line
                relays = self._greetings[connection, False]
                if from_board:
                    self._directions[connection] = directions(self._key, relays, line)
