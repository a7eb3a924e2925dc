"""Keeping deleted uploads out of this process's memory."""

import gc
import time
from functools import cache
from threading import Thread

from orthofit.core.cache import clear_cache, evict_expired
from orthofit.data.store.uploads import Store

EVICTION_INTERVAL_SECONDS = 1.0


def evict_deleted_data(store: Store) -> None:
    """If any process has deleted an upload that this one used, drop its table and the results."""
    if store.evict_deleted():
        clear_cache()
        gc.collect()  # A table and its schema refer to each other.
    evict_expired()


@cache
def start_eviction_thread(store: Store) -> None:
    """Call `evict_deleted_data` periodically. A second call for the same store does nothing."""

    def evict_periodically() -> None:
        while True:
            time.sleep(EVICTION_INTERVAL_SECONDS)
            evict_deleted_data(store)

    Thread(target=evict_periodically, daemon=True).start()
