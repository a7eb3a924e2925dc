"""Recent results, cached so that a change of display does not repeat the fit."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from threading import Lock
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from cachetools import TTLCache

from orthofit.data.table import Table

from .settings import Settings

if TYPE_CHECKING:
    from .analysis import Progress

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
S = TypeVar("S", bound=Settings)

MAX_BYTES = 400_000_000
LIFETIME_SECONDS = 600
ENTRY_OVERHEAD_BYTES = 1_600_000  # charged to every entry, which bounds the number of small ones
ARRAYS_PER_RESULT = 3  # a result holds about this many arrays the size of its sample

_entries: TTLCache[Hashable, tuple[Any, int]] = TTLCache(
    MAX_BYTES, LIFETIME_SECONDS, getsizeof=lambda entry: entry[1]
)
_lock = Lock()
_is_enabled = ContextVar("is_cache_enabled", default=True)


class CachedFunction(Protocol[T_co]):
    """A computation that accepts any settings that include its own model's fields."""

    def __call__(self, table: Table, settings: Settings, progress: "Progress" = None) -> T_co: ...


def get_or_compute(key: Hashable, cell_count: int, compute: Callable[[], T]) -> T:
    """Return the cached value for `key`, or `compute()`, which holds about `cell_count` floats."""
    return _get_or_compute(key, compute, lambda _: 8 * cell_count)


def cache_result(
    model: type[S],
) -> Callable[[Callable[[Table, S, "Progress"], T]], CachedFunction[T]]:
    """Cache `compute(table, settings, progress)` under a key derived from `model`.

    `compute` receives only the fields of `model` that affect a result; the others have their
    defaults. So it cannot depend on a value that the key omits. Its result must have a `sample`.
    """

    def wrap_function(compute: Callable[[Table, S, "Progress"], T]) -> CachedFunction[T]:
        @wraps(compute)
        def compute_cached(table: Table, settings: Settings, progress: "Progress" = None) -> T:
            inputs = model.from_settings(settings, model.list_result_fields())
            return _get_or_compute(
                (compute, table, inputs.get_cache_key()),
                lambda: compute(table, inputs, progress),
                _estimate_bytes,
            )

        return compute_cached

    return wrap_function


@contextmanager
def disable_cache() -> Iterator[None]:
    """Compute without caching, so that no reference to the caller's data is retained."""
    token = _is_enabled.set(False)
    try:
        yield
    finally:
        _is_enabled.reset(token)


def evict_expired() -> None:
    """Drop the results that are older than `LIFETIME_SECONDS`."""
    with _lock:
        _entries.expire()


def clear_cache() -> None:
    """Drop every result."""
    with _lock:
        _entries.clear()


def _estimate_bytes(result: Any) -> int:
    return ARRAYS_PER_RESULT * result.sample.points.nbytes


def _get_or_compute(key: Hashable, compute: Callable[[], T], get_bytes: Callable[[T], int]) -> T:
    if not _is_enabled.get():
        return compute()
    with _lock:
        entry = _entries.get(key)
    if entry is None:
        value = compute()
        entry = (value, min(ENTRY_OVERHEAD_BYTES + get_bytes(value), MAX_BYTES // 2))
        with _lock:
            _entries[key] = entry
    return entry[0]
