"""Responses packed by file and UTC day, as a database row for each is slow to write."""

import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from sidelight.sources.history import (
    AT,
    CACHE_READ,
    CACHE_WRITE,
    ID,
    INPUT,
    OUTPUT,
    Row,
)

DAY_SECONDS = 86400
_ROWS = msgspec.msgpack.Decoder(list[Row])


class Page(NamedTuple):
    day: int  # since 1970
    first: float
    last: float
    marks: bytes  # a checksum of each id, to find copies without unpacking
    rows: bytes


def paged(rows: Iterable[Row]) -> list[Page]:
    days: defaultdict[int, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        day = days[int(row[AT] // DAY_SECONDS)]
        if row[ID] not in day or row[OUTPUT] >= day[row[ID]][OUTPUT]:
            day[row[ID]] = row
    pages = []
    for number, by_id in days.items():
        times = [row[AT] for row in by_id.values()]
        marks = array("I", map(zlib.crc32, map(str.encode, by_id))).tobytes()
        packed = sealed(msgspec.msgpack.encode(list(by_id.values())))
        pages.append(Page(number, min(times), max(times), sealed(marks), packed))
    return pages


def sealed(data: bytes) -> bytes:
    """With a checksum, so that damage never passes for other numbers."""
    return data + zlib.crc32(data).to_bytes(4)


def unsealed(packed: bytes) -> bytes:
    data = packed[:-4]
    if sealed(data) != packed:
        raise ValueError("The checksum is wrong.")
    return data


def rows_in(packed: bytes) -> list[Row]:
    return _ROWS.decode(unsealed(packed))


def marks_in(packed: bytes) -> "array[int]":
    return array("I", unsealed(packed))


def the_one_that_counts(copies: list[tuple[int, Row]]) -> Row:
    """Of one response's copies, each with its file's number.

    The fullest. Of equals, the last in its file, and among files the earliest: the original.
    """
    last_in_file = dict(sorted(copies, key=lambda copy: (copy[1][OUTPUT], copy[1][AT])))
    return min(last_in_file.values(), key=_fullest_then_earliest)


def _fullest_then_earliest(row: Row) -> tuple[object, ...]:
    return -row[OUTPUT], -(row[INPUT] + row[CACHE_READ] + row[CACHE_WRITE]), row[AT:]
