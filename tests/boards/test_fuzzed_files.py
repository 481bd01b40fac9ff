"""Whatever a user's boards file holds, it gives boards that work or a message with the cause."""

import datetime
import re
from typing import Literal, get_args, get_origin

import msgspec
import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from sidelight.boards.catalogue import load_boards, shipped_boards, user_boards_path
from sidelight.boards.schema import Board
from sidelight.errors import UserError
from sidelight.settings.check import unwrapped
from tests.boards.test_catalogue import OWN_BOARD, save
from tests.chips.in_process import Rig
from tests.chips.test_drivers import shows_upright


def keys_of(struct, above=()):
    for name, declared in struct.__annotations__.items():
        kind = unwrapped(declared)[0]
        yield (*above, name), kind
        if isinstance(kind, msgspec.StructMeta):
            yield from keys_of(kind, (*above, name))


KEYS = dict(keys_of(Board))
NUMBERS = st.integers(0, 48) | st.sampled_from([64, 122, 128, 135, 240, 250, 320, 480])
WORDS = st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=8)
ANYTHING = st.recursive(
    st.booleans() | st.integers() | st.floats() | WORDS | st.just(datetime.date(2026, 1, 1)),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)


def plausible(kind):
    if get_origin(kind) is Literal:
        return st.sampled_from(get_args(kind))
    if get_origin(kind) in (list, tuple):
        return st.lists(st.sampled_from([0, 8]) | NUMBERS, min_size=2, max_size=2)
    return {bool: st.booleans(), int: NUMBERS, float: NUMBERS}.get(kind, st.just(False))


@st.composite
def changed_boards(draw, values):
    table = {"like": draw(st.sampled_from(list(shipped_boards())))}
    for key in sorted(draw(st.sets(st.sampled_from(list(KEYS)), min_size=1, max_size=3))):
        inner = table
        for name in key[:-1]:
            if not isinstance(inner.get(name), dict):
                inner[name] = {}
            inner = inner[name]
        inner[key[-1]] = draw(values(KEYS[key]))
    return tomlkit.dumps({"boards": {"mine": table}})


def outcome(content):
    save(content)
    try:
        return load_boards()
    except UserError as error:
        assert str(error).startswith(f"{user_boards_path()}: ")
        return str(error)


@given(changed_boards(lambda kind: ANYTHING))
def test_any_value_under_any_key_gives_a_board_or_names_the_key(text):
    result = outcome(text)
    assert "mine" in result if isinstance(result, dict) else re.search(r"boards\.mine\.\w", result)


@given(st.integers(0, len(OWN_BOARD)), st.integers(0, 30), st.binary(max_size=4))
def test_a_damaged_file_gives_boards_or_a_sentence(at, lost, added):
    result = outcome(OWN_BOARD[:at].encode() + added + OWN_BOARD[at + lost :].encode())
    assert "cyd" in result if isinstance(result, dict) else result.endswith((".", "?"))


@given(changed_boards(plausible), st.sampled_from([0, 90, 180, 270]))
def test_a_board_that_is_accepted_draws_upright_or_its_chips_say_why_not(text, rotation):
    if isinstance(boards := outcome(text), dict):
        with pytest.MonkeyPatch.context() as patch:
            rig = Rig(patch, boards["mine"])
            hardware = rig.start(rotation=rotation)
            assert shows_upright(rig) or rig.complaints
            assert hardware.buttons.read() == 0
            assert hardware.touch is None or rig.set_finger(None) is None


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        ("#\n" * 140_000, "over 256 KB"),
        ("a." * 100_000 + "a = 1", "Line 1 is over the limit of 2000 characters or 64 dots"),
        ("\n[" + "a." * 900 + "a]", "Line 2 is over the limit"),
        ("version = 0x" + "f" * 9000, "Line 1 is over the limit"),
        ("[boards.cyd]\ndpi" + ".a" * 20 + " = 1", "more than 10 deep"),
        ("[boards.cyd]\nlike = " + "[\n" * 300 + "]\n" * 300, "more than 10 deep"),
        ("a = " + "[\n" * 100_000, "more than 10 deep"),
        ("".join(f'[boards.b{n}]\nlike = "cyd"\n' for n in range(9000)), "the limit is 200"),
    ],
    ids=range(8),
)
def test_a_huge_or_deep_file_is_refused_with_the_limit(content, limit):
    assert limit in outcome(content)
