"""Checks of the wire codec that MicroPython can run too."""

import random as seeded
from binascii import crc32

from sidelight_fw import wire


def damaged(data, random):
    if not data or random.random() < 0.6:
        return data
    place = random.randrange(len(data))
    flipped = bytes([data[place] ^ 1 << random.randrange(8)])
    return random.choice(
        [
            b"",
            data + data,
            data[:place],
            data[:place] + data[place + 1 :],
            data[:place] + flipped + data[place + 1 :],
        ]
    )


def carry(payloads, random):
    """What arrives when bytes are dropped, flipped and repeated in both directions."""
    relay, board = wire.Channel(7, wire.RELAY), wire.Channel(7, wire.BOARD)
    to_board, to_relay = wire.LineReader(259), wire.LineReader(259)
    arrived = []
    for payload in payloads:
        relay.send("view", payload)
    while relay.backlog:
        for line in to_board.feed(damaged(relay.take_output() or b"", random)):
            message = board.receive(line)
            if message:
                arrived.append(message[1])
        for line in to_relay.feed(damaged(board.take_output(), random)):
            relay.receive(line)
        if random.random() < 0.5:
            relay.resend()
    return arrived


def survive(rounds):
    """Returns how many messages were found in rubbish that had the right checksums."""
    seeded.seed(1)
    pieces = [b"view ", b"set ", b"[", b"]", b"{", b'"', b"1", b"\xff", b"\xe4\xb8", b"\\ud83d"]
    pieces += [b"[" * 190, b"1e999", b" ", b"\x00"]
    board, found = wire.Channel(7, wire.BOARD), 0
    for number in range(rounds):
        payloads = [{"n": number, "text": "é漢🚀\x03" * seeded.randrange(60)}]
        assert carry(payloads, seeded) == payloads
        rubbish = b"".join([seeded.choice(pieces) for _ in range(seeded.randrange(4))])
        head = f"{seeded.choice('EEM')}{number & 255:02x}".encode()
        for body in (head + seeded.choice([b"", b"view 1"]) + rubbish, b"X" + rubbish):
            found += bool(board.receive(b"#" + body + f"{crc32(body, 14):08x}".encode()))
            assert wire.read_hello(b"#" + body + f"{crc32(body):08x}".encode()) is None
        board.take_output()
    return found
