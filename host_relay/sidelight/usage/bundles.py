"""Responses bundled by file and UTC day, as a database row for each is slow to write."""

import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from sidelight.sources.history import AT, CACHE_READ, CACHE_WRITE, ID, INPUT, OUTPUT, Row

_DAY_SECONDS = 86400
ROWS = msgspec.json.Decoder(list[Row])


class Bundle(NamedTuple):
    day: int  # since 1970
    first: float
    last: float
    hashes: bytes  # of each id, to find copies without unpacking
    rows: bytes


def bundled(rows: Iterable[Row]) -> list[Bundle]:
    days: defaultdict[int, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        day = days[int(row[AT] // _DAY_SECONDS)]
        if row[ID] not in day or row[OUTPUT] >= day[row[ID]][OUTPUT]:
            day[row[ID]] = row
    bundles = []
    for number, by_id in days.items():
        times = [row[AT] for row in by_id.values()]
        hashes = array("I", map(zlib.crc32, map(str.encode, by_id))).tobytes()
        packed = sealed(msgspec.json.encode(list(by_id.values())))
        bundles.append(Bundle(number, min(times), max(times), sealed(hashes), packed))
    return bundles


def sealed(data: bytes) -> bytes:
    """With a checksum, so that damage never passes for other numbers."""
    return data + zlib.crc32(data).to_bytes(4)


def unsealed(packed: bytes) -> bytes:
    data = packed[:-4]
    if zlib.crc32(data).to_bytes(4) != packed[-4:]:
        raise ValueError("The checksum is wrong.")
    return data


def rows_in(packed: bytes) -> list[Row]:
    return ROWS.decode(unsealed(packed))


def hashes_in(packed: bytes) -> "array[int]":
    return array("I", unsealed(packed))


def counted_copy(copies: list[tuple[int, Row]]) -> Row:
    """Of one response's copies, each with its file's number, the one that counts.

    The fullest. Of equals, the last in its file, and among files the earliest: the original.
    """
    last_in_file = dict(sorted(copies, key=lambda copy: (copy[1][OUTPUT], copy[1][AT])))
    return min(last_in_file.items(), key=_fullest_then_earliest)[1]


def _fullest_then_earliest(copy: tuple[int, Row]) -> tuple[float, ...]:
    file, row = copy
    return -row[OUTPUT], -(row[INPUT] + row[CACHE_READ] + row[CACHE_WRITE]), row[AT], file
