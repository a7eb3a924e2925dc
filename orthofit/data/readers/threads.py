"""Distribute work that releases the GIL over a few cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER_COUNT = min(4, os.cpu_count() or 1)


def map_in_parallel(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Map in order, with only a few results pending at a time. A single item starts no thread."""
    if len(items) < 2:
        yield from map(function, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    with ThreadPoolExecutor(_WORKER_COUNT) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * _WORKER_COUNT:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
