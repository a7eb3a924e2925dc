"""Where a request runs: in the server's thread if it is light, and otherwise in the pool."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from threading import Semaphore
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from orthofit.core.pool import WorkerCrashError
from orthofit.core.shared_pool import run_job
from orthofit.data.offload import LONG_JOB_SECONDS, HeavyWork, capture_heavy_work
from orthofit.data.store.errors import RemovalError
from orthofit.data.store.uploads import Store
from orthofit.errors import CancelledError

from .callback import handle_request
from .eviction import evict_deleted_data, start_eviction_thread
from .files import TabFiles
from .progress import QUEUED, STARTED, JobStatus

T = TypeVar("T")

CANCELLED_MESSAGE = "That calculation was stopped."
# NumPy releases the GIL in every small call, so many threads would spend their time switching.
MAX_INLINE_REQUESTS = 2

_inline_slots = Semaphore(MAX_INLINE_REQUESTS)


def run_request(request: Mapping[str, Any], store: Store) -> dict[str, Any]:
    """Return the reply of `handle_request`, computed in the pool if the request is heavy."""
    JobStatus(store.messages, request.get("cancel")).cancel("superseded")
    handle = partial(handle_request, request, store)
    try:
        with _inline_slots, capture_heavy_work():
            return handle()
    except HeavyWork as work:
        seconds = work.seconds
    try:
        return run_heavy_request(handle, seconds, request, store)
    except WorkerCrashError as error:
        # Raised where the heavy work begins, it is reported like any error of that file or fit.
        with capture_heavy_work(error=error):
            return handle()
    except CancelledError:
        if JobStatus(store.messages, request.get("job")).get_cancel_reason() == "user":
            _remove_offered_uploads(request, store)
        return {"failure": CANCELLED_MESSAGE, "cancelled": True, "job": request.get("job")}


def run_heavy_request(
    handle: Callable[[], T], seconds: float, request: Mapping[str, Any], store: Store
) -> T:
    """Return `handle()`, computed in the pool. `seconds` is its estimated run time.

    Raises
    ------
    CancelledError
        If the job that `request` names is cancelled.
    WorkerCrashError
        If its worker dies.
    """
    status = JobStatus(store.messages, request.get("job"))
    while True:
        status.set_progress(QUEUED)
        is_long = seconds >= LONG_JOB_SECONDS
        outcome = run_job(
            partial(_run_in_worker, handle, is_long, status, store),
            is_long=is_long,
            affinity_key=_get_affinity_key(request),
            is_cancelled=status.is_cancelled,
        )
        if status.is_cancelled():
            raise CancelledError
        if not isinstance(outcome, HeavyWork):
            return outcome
        seconds = outcome.seconds


def _run_in_worker(
    handle: Callable[[], T], is_long: bool, status: JobStatus, store: Store
) -> T | HeavyWork:
    """A short job that turns out to be long is returned, to be queued as a long one."""
    _limit_blas_threads()
    start_eviction_thread(store)
    status.set_progress(STARTED)
    try:
        with capture_heavy_work(math.inf if is_long else LONG_JOB_SECONDS):
            return handle()
    except HeavyWork as work:
        return work
    finally:
        evict_deleted_data(store)


@cache
def _limit_blas_threads() -> None:
    threadpool_limits(1)


def _get_affinity_key(request: Mapping[str, Any]) -> str:
    """Identify the request's data: a share token, a newly offered upload, or the tab's upload."""
    shared = re.search("shared=([^&]+)", str(request.get("address")))
    files = request.get("files")
    upload_id = files.get("upload") if isinstance(files, Mapping) else ""
    return str([upload_id, *(shared.groups() if shared else ()), *_list_offers(request)][-1])


def _list_offers(request: Mapping[str, Any]) -> list[str]:
    changes = (change for change in request.get("changes") or () if isinstance(change, Mapping))
    return [
        str(change[key]) for change in changes for key in ("offer", "second") if change.get(key)
    ]


def _remove_offered_uploads(request: Mapping[str, Any], store: Store) -> None:
    """The tab never learns the ids of a cancelled request, so it could not remove them later."""
    known_ids = TabFiles.from_state(store, request.get("files") or {}).list_upload_ids()
    for upload_id in set(_list_offers(request)).difference(known_ids):
        with suppress(RemovalError):
            store.remove(upload_id)
