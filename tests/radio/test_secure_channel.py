"""The board's cipher, on both interpreters, against published vectors and the relay's."""

import ast
import os
import random
import subprocess
import sys
from base64 import b64decode, b64encode
from pathlib import Path

import pytest

import sidelight_fw
from sidelight.links.secure_link import LONGEST_LINE, Refused, directions, new_greeting

KEY = bytes(range(32))
SERVE = """
import sys
if sys.implementation.name == "cpython":
    from sidelight_sim.standins import cryptolib
    sys.modules["cryptolib"] = cryptolib
from cryptolib import aes
from sidelight_fw import secure
names = {"secure": secure, "aes": aes, "kept": []}
while line := sys.stdin.readline():
    try:
        print(repr(eval(line, names)))
    except ValueError:
        print("'refused'")
"""


@pytest.fixture
def board(interpreter):
    """Evaluates an expression beside the firmware's module."""
    command = [interpreter] if interpreter else [sys.executable, "-u"]
    environment = {**os.environ, "MICROPYPATH": str(Path(sidelight_fw.__file__).parents[1])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "-c", SERVE], env=environment, **pipes) as process:

        def evaluate(expression):
            print(expression, file=process.stdin, flush=True)
            return ast.literal_eval(process.stdout.readline())

        yield evaluate


class End:
    """Either end of one connection, with None for a frame that it refuses."""

    def __init__(self, seal, unseal):
        self.seal, self._unseal = lambda data: seal(data).split(), unseal

    def unseal(self, line):
        try:
            plain = self._unseal(line)
        except Refused:
            return None
        return None if plain == "refused" else plain


def connect(board, relays_key=KEY, greeting=None):
    greeting = greeting or new_greeting()
    board(f"kept.append(secure.Cipher({KEY!r}, {greeting!r}))")
    cipher = f"kept[{board('len(kept) - 1')}]"
    out, back = directions(relays_key, greeting, board(f"{cipher}.greeting"))
    return End(out.seal, back.unseal), End(
        lambda data: board(f"{cipher}.seal({data!r})"),
        lambda line: board(f"{cipher}.unseal({line!r})"),
    )


def both_ways(board, **options):
    relay, display = connect(board, **options)
    return [(relay, display), (display, relay)]


def test_hmac_gives_the_vectors_of_rfc_4231(board):
    for key, data, tag in [
        (
            b"\x0b" * 20,
            b"Hi There",
            "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7",
        ),
        (
            b"Jefe",
            b"what do ya want for nothing?",
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
        ),
        (
            b"\xaa" * 20,
            b"\xdd" * 50,
            "773ea91e36800e46854db8ebd09181a72959098b3ef8c122d9635514ced565fe",
        ),
        (
            bytes(range(1, 26)),
            b"\xcd" * 50,
            "82558a389a443c0ea4cc819899f2083a85f0faa3e578f8077a2e3ff46729665b",
        ),
    ]:
        assert board(f"secure.hmac(secure.hmac_key({key!r}), {data!r})").hex() == tag


def test_hkdf_gives_the_vectors_of_rfc_5869(board):
    secret = b"\x0b" * 22
    for salt, info, keys in [
        (
            bytes(range(13)),
            bytes(range(0xF0, 0xFA)),
            "3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf34007208d5b887185865",
        ),
        (
            b"",
            b"",
            "8da4e775a563c18f715f802a063c5a31b8a11f5c5ee1879ec3454e5f3c738d2d9d201395faa4b61a96c8",
        ),
    ]:
        assert b"".join(board(f"secure.hkdf({secret!r}, {salt!r}, {info!r}, 2)"))[:42].hex() == keys


def test_aes_gives_the_vector_of_sp_800_38a_and_has_a_boards_limits(board):
    key = bytes.fromhex("603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4")
    plain = bytes.fromhex("6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51")
    cbc = f"aes({key!r}, 2, bytes(range(16)))"
    expected = "f58c4c04d6e5f1ba779eabfb5f7bfbd69cfc4e967edb808d679f777bc6702c7d"
    assert board(f"{cbc}.encrypt({plain!r})").hex() == expected
    for misuse in (
        f"{cbc}.encrypt(bytes(15))",
        f"[(each.encrypt(bytes(16)), each.decrypt(bytes(16))) for each in [{cbc}]]",
        "aes(bytes(24), 2, bytes(16))",
        "aes(bytes(32), 2)",
    ):
        assert board(misuse) == "refused"


def test_each_end_reads_what_the_other_seals(board):
    seeded = random.Random(1)
    for sender, receiver in both_ways(board):
        for size in (1, 15, 16, 17, 254, 255, 256, 600):
            data = seeded.randbytes(size)
            lines = sender.seal(data)
            assert max(map(len, lines)) <= LONGEST_LINE == board("secure.LONGEST_LINE")
            assert b"".join(map(receiver.unseal, lines)) == data


def test_the_same_words_never_look_the_same(board):
    for sender, _ in both_ways(board):
        frames = [b64decode(sender.seal(b"allow")[0]) for _ in range(20)]
        assert len({each[4:20] for each in frames}) == len({each[20:36] for each in frames}) == 20


def test_a_wrong_key_is_refused(board):
    for sender, receiver in both_ways(board, relays_key=bytes(32)):
        assert receiver.unseal(sender.seal(b"allow")[0]) is None


def test_a_replayed_or_overtaken_frame_is_refused(board):
    for sender, receiver in both_ways(board):
        first, second, third = (sender.seal(word)[0] for word in (b"1", b"2", b"3"))
        heard = [receiver.unseal(line) for line in (first, first, third, second, third, first)]
        assert heard == [b"1", None, b"3", None, None, None]


def test_a_frame_counts_on_its_own_connection_and_direction_only(board):
    greeting = new_greeting()
    relay, display = connect(board, greeting=greeting)
    command, answer = relay.seal(b"view")[0], display.seal(b"allow")[0]
    assert display.unseal(answer) is relay.unseal(command) is None
    assert connect(board, greeting=greeting)[1].unseal(command) is None
    assert connect(board)[0].unseal(answer) is None


def test_every_cut_and_every_altered_byte_is_refused_and_costs_only_that_frame(board):
    for sender, receiver in both_ways(board):
        (line,) = sender.seal(b"allow this one request")
        frame = b64decode(line)
        damaged = [line[:end] for end in range(len(line))] + [line[4:], line + line, b"\xff" * 99]
        for at in range(len(frame)):
            damaged.append(
                b64encode(frame[:at] + bytes([frame[at] ^ 1 << at % 8]) + frame[at + 1 :])
            )
            damaged.append(b64encode(frame[:at] + frame[at + 1 :]))
        assert {receiver.unseal(each) for each in damaged} == {None}
        assert receiver.unseal(line) == b"allow this one request"


@pytest.mark.parametrize("greeting", [b"GET / HTTP/1.1", b64encode(b"\x02" + bytes(16)), b"AQ=="])
def test_a_greeting_of_another_kind_or_version_is_refused(board, greeting):
    assert board(f"secure.Cipher({KEY!r}, {greeting!r})") == "refused"
