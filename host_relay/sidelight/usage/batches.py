"""Reading many files a batch at a time, here or in several processes."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_BYTES = 8_000_000


def batches_of(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def worked(
    do: Callable[[Item], Result], items: list[Item], in_parallel: bool
) -> Iterator[tuple[Item, Result]]:
    if not in_parallel:
        return ((item, do(item)) for item in items)
    from sidelight.usage.parallel import share

    return share(do, items)
