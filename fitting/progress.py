"""Progress of nested computations, for searches that are too deep to be passed a callback."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")
ProgressCallback = Callable[[float], None]

_callback: ContextVar[ProgressCallback | None] = ContextVar("progress_callback", default=None)


@contextmanager
def track_progress(callback: ProgressCallback | None) -> Iterator[None]:
    """Send the block's progress to `callback`, which may raise to cancel it.

    The fractions never decrease, even if a stage repeats its work.
    """
    highest = 0.0

    def report_highest(fraction: float) -> None:
        nonlocal highest
        highest = max(highest, min(fraction, 1.0))
        assert callback is not None
        callback(highest)

    with _set_callback(report_highest if callback else None):
        yield


def report_progress(fraction: float) -> None:
    """Report that `fraction` of the current stage is done."""
    if callback := _callback.get():
        callback(fraction)


def report_iteration(index: int, typical_count: int) -> None:
    """Report iteration `index`, from 0, of a search that usually takes `typical_count`."""
    report_progress(1 - 0.2 ** (index / typical_count))


@contextmanager
def track_stage(start: float, end: float) -> Iterator[None]:
    """Count the block as the fractions from `start` to `end` of the current stage."""
    report_progress(start)
    parent = _callback.get()
    with _set_callback(parent and (lambda fraction: parent(start + fraction * (end - start)))):
        yield


def map_with_progress(
    function: Callable[[Item], Output], items: Sequence[Item], costs: Sequence[float] | None = None
) -> list[Output]:
    """Apply `function` to each item, as stages in proportion to `costs`, which default to 1."""
    if _callback.get() is None:
        return list(map(function, items))
    costs = costs or [1.0] * len(items)
    outputs, start, total = [], 0.0, sum(costs) or 1.0
    for item, cost in zip(items, costs, strict=True):
        with track_stage(start / total, (start + cost) / total):
            outputs.append(function(item))
        start += cost
    return outputs


@contextmanager
def _set_callback(callback: ProgressCallback | None) -> Iterator[None]:
    token = _callback.set(callback)
    try:
        yield
    finally:
        _callback.reset(token)
